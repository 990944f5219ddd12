import {h} from './dom.js';

// Strokes on a grid of 20 by 20.
const PATHS = {
  overview: 'M2 11h4l2.5-7 3.5 12 2.5-5H18',
  brokers: 'M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.01M6 14h.01',
  topics: 'M10 2.5l8 4-8 4-8-4zM2 10.2l8 4 8-4M2 13.8l8 4 8-4',
  partitions: 'M3 5h14M3 10h9M3 15h12',
  schemas: 'M7 3C3.5 3 6.5 10 3 10c3.5 0 .5 7 4 7M13 3c3.5 0 .5 7 4 7-3.5 0-.5 7-4 7',
  groups: 'M7.5 9a3 3 0 100-6 3 3 0 000 6zM2 17c0-6.5 11-6.5 11 0M13 3.2a3 3 0 010 5.6M15 12.5c2 .8 3 2.3 3 4.5',
  clients: 'M3.5 4h13v9h-13zM1.5 16h17M6.5 10l2-3 2.5 3.5 2.5-3',
  transactions: 'M6 3H3.5v14H6M14 3h2.5v14H14M7 10l2.2 2.2L13 8',
  moves: 'M3 6.5h13l-3.5-3.5M17 13.5H4l3.5 3.5',
  mirrors: 'M10 2.5v15M7 5.5v9H2zM13 5.5v9h5z',
  timeline: 'M10 17.5a7.5 7.5 0 100-15 7.5 7.5 0 000 15zM10 6v4l3 2',
  settings: 'M3 6h7M14 6h3M3 14h3M10 14h7M12 8a2 2 0 100-4 2 2 0 000 4zM8 16a2 2 0 100-4 2 2 0 000 4z',
  security: 'M10 2.5l6.5 2.3v5c0 3.8-2.7 6.4-6.5 7.7-3.8-1.3-6.5-3.9-6.5-7.7v-5zM7.5 10l1.8 1.8 3.2-3.6',
  zookeeper: 'M3 3h6v4H3zM11 13h6v4h-6zM6 7v8h5M6 10h8',
  connect: 'M7 2v4M13 2v4M4.5 6h11v3a5.5 5.5 0 01-11 0zM10 14.5V18',
  ok: 'M10 17.5a7.5 7.5 0 100-15 7.5 7.5 0 000 15zM6.8 10.2l2.2 2.2 4.2-4.6',
  warning: 'M10 3l8 14H2zM10 8.5v3.5M10 14.5h.01',
  critical: 'M7 2.5h6l4.5 4.5v6L13 17.5H7L2.5 13V7zM10 6.5v4M10 13.5h.01',
  search: 'M9 14.5a5.5 5.5 0 100-11 5.5 5.5 0 000 11zM13 13l4 4',
  chevron: 'M7.5 5l5 5-5 5',
  theme: 'M16.5 12A7 7 0 018 3.5a7 7 0 108.5 8.5z',
};

export function icon(name) {
  return h('svg.icon', {viewBox: '0 0 20 20', 'aria-hidden': 'true'}, h('path', {d: PATHS[name]}));
}

import {h} from '../kit/dom.js';
import {ago, dateTime} from '../kit/format.js';
import {live} from '../kit/live.js';
import {muted, pageHeader, someOf} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {empty, loaded} from '../kit/states.js';
import {column, figure, listing, table} from '../kit/table.js';

const RECENT = 8;

const partitionLink = ({topic, partition}) => h('a', {href: href(['topics', topic, 'partitions'])}, `${topic}-${partition}`);

const EVENTS = {
  key: event => event.id,
  columns: [
    column('Time', event => h('span.mono.muted', dateTime(event.timeMs))),
    column('Event', event => h('span.event', {class: event.level}, event.message)),
    column('Partitions', event => event.count > 0 && someOf(event.partitions.slice(0, 2).map(partitionLink), event.count)),
    figure('Age', event => muted(ago(event.timeMs))),
  ],
};

const nothing = () => empty('Nothing has happened yet.', 'Elections, changes of in-sync replicas, and brokers coming and going appear here.');

export function timelineView() {
  return [pageHeader({title: 'Timeline'}), eventList()];
}

export function eventList(broker) {
  return listing({...EVENTS, route: '/events', query: {broker}, noun: 'events', nothing: nothing()});
}

export function recentEvents() {
  return loaded(live('/events', {pageSize: RECENT}), ({items}) => (items.length === 0 ? nothing() : table({...EVENTS, rows: items})));
}

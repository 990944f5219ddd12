// Lines over time, drawn by uPlot inside an element that looks after its size and its end.

import uPlot from '../vendor/uplot/uPlot.esm.js';
import {h} from './dom.js';
import {clock} from './format.js';
import {redraw} from './screen.js';

// A canvas cannot follow the style sheet, so these are tones that read on both the light and the dark theme.
const LINES = ['#14a0aa', '#8b76f0'];
const AXIS = {stroke: '#7d8a96', font: '11px Inter, system-ui, sans-serif', ticks: {show: false}};
const GRID = {stroke: '#7d8a9626', width: 1};
const HEIGHT = 150;
const SHORTEST_SPAN_SECONDS = 60;
const POWERS_OF_TWO = Array.from({length: 50}, (_, power) => 2 ** power);

let pointedAtMs = null;

/** `lines` are pairs of a label and values, one for each time. The legend shows the latest, or those pointed at. */
export function chart({title, timeMs, lines, format, binary = false}) {
  const pointed = timeMs.indexOf(pointedAtMs);
  const at = pointed < 0 ? timeMs.length - 1 : pointed;
  const hasPoints = lines.some(([, values]) => values.some(value => value != null));
  return h('figure.card.chart',
    h('figcaption',
      h('h2', title),
      pointed >= 0 && h('span.muted', clock(pointedAtMs)),
      lines.map(([label, values], index) =>
        h('span.legend', {'--swatch': LINES[index]}, label, ' ', h('strong', format(values[at]))))),
    hasPoints
      ? h('time-chart', {role: 'img', 'aria-label': `${title} over time`, model: {timeMs, lines, format, binary}})
      : h('p.no-points', 'Nothing has been measured yet.'));
}

customElements.define('time-chart', class extends HTMLElement {
  #model;
  #plot;
  #resizes = new ResizeObserver(() => this.#plot?.setSize({width: this.clientWidth, height: HEIGHT}));

  set model(model) {
    const changed = model.timeMs !== this.#model?.timeMs;
    this.#model = model;
    if (changed) this.#plot?.setData(this.#columns());
  }

  connectedCallback() {
    this.#plot = new uPlot(this.#options(), this.#columns(), this);
    this.#resizes.observe(this);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    this.#plot.destroy();
    this.#plot = null;
  }

  #columns() {
    return [this.#model.timeMs.map(ms => ms / 1000), ...this.#model.lines.map(([, values]) => values)];
  }

  #options() {
    const {lines, format, binary} = this.#model;
    const times = (plot, ticks, axis, space, step) => ticks.map(seconds => clock(seconds * 1000).slice(0, step < 60 ? 8 : 5));
    return {
      width: this.clientWidth,
      height: HEIGHT,
      padding: [10, 28, 0, 0],
      legend: {show: false},
      cursor: {y: false, drag: {x: false, y: false}, sync: {key: 'page'}},
      hooks: {setCursor: [plot => this.#pointAt(plot.cursor.idx)]},
      scales: {
        x: {range: ({data: [seconds]}) => [Math.min(seconds[0], seconds.at(-1) - SHORTEST_SPAN_SECONDS), seconds.at(-1)]},
        y: {range: (plot, least, most) => [0, most > 0 ? most * 1.15 : 1]},
      },
      axes: [
        {...AXIS, grid: {show: false}, size: 26, space: 100, values: times},
        {...AXIS, grid: GRID, size: 74, space: 26, values: (plot, ticks) => ticks.map(format), ...(binary && {incrs: POWERS_OF_TWO})},
      ],
      series: [{}, ...lines.map((line, index) =>
        ({stroke: LINES[index], fill: `${LINES[index]}14`, width: 1.5, points: {show: false, size: 4, fill: LINES[index], filter: lonePoints}}))],
    };
  }

  #pointAt(index) {
    const timeMs = this.#model.timeMs[index] ?? null;
    if (timeMs === pointedAtMs) return;
    pointedAtMs = timeMs;
    redraw();
  }
});

/** A value between two gaps makes no line, and would not be seen without a dot. */
function lonePoints(plot, series) {
  const values = plot.data[series];
  return [...values.keys()].filter(at => values[at] != null && values[at - 1] == null && values[at + 1] == null);
}

// The last hour of the cluster, or of one broker.

import {chart} from '../kit/chart.js';
import {h} from '../kit/dom.js';
import {byteRate, millis, rate} from '../kit/format.js';
import {live} from '../kit/live.js';
import {loaded} from '../kit/states.js';

const EVERY_MS = 5000;

export function trafficCharts(broker) {
  return loaded(live('/history', {broker}, EVERY_MS), ({timeMs, ...history}) => h('div.charts',
    chart({title: 'Throughput', timeMs, format: byteRate, binary: true,
      lines: [['In', history.bytesInPerSecond], ['Out', history.bytesOutPerSecond]]}),
    chart({title: 'Records and requests', timeMs, format: rate,
      lines: [['Records in', history.recordsInPerSecond], ['Requests', history.requestsPerSecond]]}),
    chart({title: 'Produce latency', timeMs, format: millis,
      lines: [['Median', history.produceP50Ms], ['p99', history.produceP99Ms]]}),
    chart({title: 'Fetch latency, with waiting', timeMs, format: millis,
      lines: [['Median', history.fetchP50Ms], ['p99', history.fetchP99Ms]]})));
}

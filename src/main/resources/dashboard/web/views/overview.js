import {h} from '../kit/dom.js';
import {brokerList, byteRate, bytes, count, plural, short} from '../kit/format.js';
import {live} from '../kit/live.js';
import {brokerLink, card, muted, pageHeader, stat, stats} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {loaded} from '../kit/states.js';
import {ensembleCard} from './ensemble.js';
import {healthSection} from './findings.js';
import {recentEvents} from './timeline.js';
import {trafficCharts} from './traffic.js';

export function overviewView() {
  const cluster = live('/cluster');
  return [
    pageHeader({title: 'Overview', actions: cluster.data && muted('Cluster ', h('span.mono', cluster.data.clusterId))}),
    loaded(cluster, data => [
      healthSection(data),
      totals(data),
      trafficCharts(),
      ensembleCard(data.zooKeeper),
      card('Timeline', recentEvents(), h('a', {href: href(['timeline'])}, 'All events')),
    ]),
  ];
}

function totals(cluster) {
  const {brokers, controller, partitions, staleBrokers} = cluster;
  const link = (name, text) => h('a', {href: href([name])}, text);
  const missing = [brokers.down > 0 && `${brokers.down} down`, brokers.stale > 0 && `${brokers.stale} stale`].filter(Boolean);
  const partial = staleBrokers.length > 0 && `without ${brokerList(staleBrokers)}`;
  return stats(
    stat('Brokers up', link('brokers', `${brokers.up} of ${brokers.total}`), {
      note: missing.join(', ') || (cluster.connections != null && plural(cluster.connections, 'connection')),
      tone: missing.length > 0 && 'warning',
    }),
    controller
      ? stat('Controller', brokerLink(controller.brokerId), {note: `epoch ${controller.epoch}`})
      : stat('Controller', 'None', {tone: 'critical', note: 'being elected'}),
    stat('Topics', link('topics', count(cluster.topics)), {note: plural(partitions.total, 'partition')}),
    stat('Groups', link('groups', count(cluster.groups))),
    stat('Stored', bytes(cluster.sizeBytes), {note: 'in all replicas'}),
    stat('In', byteRate(cluster.bytesInPerSecond), {note: partial || `${short(cluster.recordsInPerSecond)} records/s`}),
    stat('Out', byteRate(cluster.bytesOutPerSecond), {note: partial || 'to consumers'}));
}

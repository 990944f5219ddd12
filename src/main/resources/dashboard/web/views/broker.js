import {drain} from '../actions/moves.js';
import {path} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {age, ago, byteRate, bytes, count, millis} from '../kit/format.js';
import {live} from '../kit/live.js';
import {action, card, facts, muted, pageHeader, stat, stats, tabs} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {may} from '../kit/session.js';
import {loaded, notice} from '../kit/states.js';
import {brokerBadges} from './brokers.js';
import {clientList, connectionList} from './clients.js';
import {cordonAction} from './cordons.js';
import {partitionList} from './partitions.js';
import {replication} from './replication.js';
import {loggerList, settingList} from './settings.js';
import {directories, storage} from './storage.js';
import {eventList} from './timeline.js';
import {trafficCharts} from './traffic.js';

export function brokerView(id) {
  const poll = live(path`/brokers/${id}`);
  return [
    pageHeader({
      title: `Broker ${id}`,
      parents: [['Brokers', href(['brokers'])]],
      badges: poll.data && brokerBadges(poll.data),
      actions: poll.data && [cordonAction(poll.data.id), may('runPlan') && action('Drain', () => drain(poll.data.id))],
    }),
    loaded(poll, broker => [
      broker.status !== 'up' && silence(broker),
      totals(broker),
      tabs(['brokers', id], {
        summary: ['Summary', () => summary(broker)],
        partitions: ['Partitions', () => partitionList({broker: id})],
        replication: ['Replication', () => replication(id)],
        storage: ['Storage', () => storage(broker)],
        clients: may('describeClients') && ['Clients', () => clientList(id)],
        connections: may('describeClients') && ['Connections', () => connectionList(id)],
        settings: may('describeClusterSettings') && ['Settings', () => settingList(path`/brokers/${id}/settings`, 'liveBroker')],
        loggers: may('describeClusterSettings') && ['Log levels', () => loggerList(id)],
        events: ['Events', () => eventList(id)],
      }),
    ]),
  ];
}

function silence({id, status, lastHeardMs}) {
  const figures = lastHeardMs == null ? 'It has sent no figures.' : `The figures in italics are from ${ago(lastHeardMs)}.`;
  return status === 'down'
    ? notice('critical', `Broker ${id} is not in the cluster.`, `${figures} Start it, or read its log for why it stopped.`)
    : notice('warning', `Broker ${id} does not answer.`, `${figures} Look at its process and at the network.`);
}

function totals(broker) {
  const stale = broker.status !== 'up';
  const behind = broker.outOfSyncReplicas > 0;
  return stats(
    stat('Leaders', count(broker.leaders)),
    stat('Replicas', count(broker.replicas), behind ? {note: `${count(broker.outOfSyncReplicas)} out of sync`, tone: 'warning'} : {}),
    stat('Stored', bytes(broker.sizeBytes), {stale}),
    stat('Connections', count(broker.connections), {stale}),
    stat('In', byteRate(broker.bytesInPerSecond), {stale}),
    stat('Out', byteRate(broker.bytesOutPerSecond), {stale}),
    stat('Produce p99', millis(broker.produceP99Ms), {stale}));
}

function summary(broker) {
  return [
    h('div.columns',
      card('Process', facts([
        ...broker.endpoints.map(({listener, address, securityProtocol}) =>
          [listener, [h('span.mono', address), listener !== securityProtocol && muted(` ${securityProtocol}`)]]),
        ['Rack', broker.rack],
        ['Version', broker.version],
        broker.status === 'up' && ['Up for', age(broker.startedMs)],
        ['Heap', broker.heapUsedBytes && `${bytes(broker.heapUsedBytes)} of ${bytes(broker.heapMaxBytes)}`],
      ])),
      directories(broker)),
    trafficCharts(broker.id),
  ];
}

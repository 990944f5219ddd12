import {h} from '../kit/dom.js';
import {UNKNOWN, ago, byteRate, bytes, count} from '../kit/format.js';
import {badge, brokerLink, meter, pageHeader} from '../kit/parts.js';
import {column, figure, listing} from '../kit/table.js';
import {cordonBadge} from './cordons.js';
import {balanceActions} from './moves.js';

const STATUS = {up: ['Up', 'ok'], stale: ['Stale', 'warning'], down: ['Down', 'critical']};

export function brokersView() {
  return [
    pageHeader({title: 'Brokers', actions: balanceActions()}),
    listing({
      route: '/brokers',
      noun: 'brokers',
      defaultSort: 'id',
      key: broker => broker.id,
      isStale: broker => broker.status !== 'up',
      columns: [
        column('Broker', broker => h('span.name', brokerLink(broker.id)), 'id'),
        column('Status', broker => [brokerBadges(broker), lastHeard(broker)], 'status'),
        column('Addresses', broker => broker.endpoints.map(({address}) => h('div.mono', address))),
        column('Rack', broker => broker.rack ?? UNKNOWN, 'rack'),
        figure('Leaders', broker => count(broker.leaders), 'leaders'),
        figure('Replicas', replicas, 'replicas'),
        figure('Stored', broker => bytes(broker.sizeBytes), 'sizeBytes'),
        column('Disk', broker => broker.disks.map(diskUse)),
        figure('Connections', broker => count(broker.connections), 'connections'),
        figure('In', broker => byteRate(broker.bytesInPerSecond), 'bytesInPerSecond'),
        figure('Out', broker => byteRate(broker.bytesOutPerSecond), 'bytesOutPerSecond'),
      ],
    }),
  ];
}

export function brokerBadges({id, status, controller, software}) {
  return [badge(...STATUS[status]), controller && badge('Controller', 'accent'), software === 'kafka' && badge('Kafka'), cordonBadge(id)];
}

function lastHeard({status, lastHeardMs}) {
  return status !== 'up' && lastHeardMs != null && h('div.note', `Last heard ${ago(lastHeardMs)}`);
}

function replicas(broker) {
  return [count(broker.replicas), broker.outOfSyncReplicas > 0 && h('div.note.warning', `${count(broker.outOfSyncReplicas)} out of sync`)];
}

export function diskUse({path, online, totalBytes, freeBytes}) {
  if (!online) return h('div', badge('Failed', 'critical', path));
  if (!totalBytes) return h('div', UNKNOWN);
  const used = 1 - freeBytes / totalBytes;
  const tone = used > 0.95 ? 'critical' : used > 0.85 && 'warning';
  return h('div.gauge', {title: `${path}: ${bytes(freeBytes)} free`}, meter(used, `Use of ${path}`, tone), `${Math.round(100 * used)}%`);
}

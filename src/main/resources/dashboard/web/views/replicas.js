// A partition's replicas as bars that end where their logs end, crossed by the high watermark.

import {h} from '../kit/dom.js';
import {UNKNOWN, ago, count} from '../kit/format.js';

// The scale is logarithmic, and the same in every row: one record behind can be seen, and ten million still fit.
const DECADES = 8;
const position = behind => `${Math.max(3, 100 * (1 - Math.log10(1 + Math.max(0, behind)) / DECADES)).toFixed(1)}%`;

export function replicaPicture({replicas, highWatermark, uncommitted}) {
  // Brokers are asked at slightly different moments, but one that is in sync holds all that is committed.
  const caughtUp = replica => (replica.inSync && !replica.stale && uncommitted != null && replica.behind > uncommitted
    ? {...replica, endOffset: highWatermark, behind: uncommitted}
    : replica);
  return h('ul.replicas', {'--watermark': position(uncommitted ?? 0)}, replicas.map(caughtUp).map(replica => {
    const {brokerId, endOffset, behind, stale, reportedMs} = replica;
    const [kind, standing] = standingOf(replica);
    const asOf = stale && reportedMs != null ? `, as of ${ago(reportedMs)}` : '';
    const title = `Broker ${brokerId}: ${standing}. Its log ends at ${endOffset ?? 'an unknown offset'}${asOf}.`;
    return h('li', {key: brokerId, class: kind, title},
      h('span.id', brokerId),
      h('span.track', {class: uncommitted != null && 'marked'}, behind != null && h('span.bar', {'--end': position(behind)})),
      h('span.end', endOffset ?? UNKNOWN),
      h('span.standing', standing + asOf));
  }));
}

function standingOf({leader, inSync, offline, stale, behind}) {
  const gap = behind > 0 ? `, ${count(behind)} behind` : '';
  if (offline) return ['offline', stale ? 'offline' : `offline${gap}`];
  if (stale) return inSync ? ['unheard', leader ? 'leader, stale' : 'stale'] : ['unheard lagging', 'out of sync, stale'];
  if (leader) return ['leader', 'leader'];
  return inSync ? ['in-sync', `in sync${gap}`] : ['lagging', `out of sync${gap}`];
}

export function replicaLegend() {
  return h('span.replica-legend', 'Each bar ends where a replica’s log ends, on a logarithmic scale. ', h('i'), ' is the high watermark.');
}

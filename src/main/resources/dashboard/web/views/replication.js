// How far a broker is behind its leaders, and its followers behind it.

import {path} from '../kit/api.js';
import {brokerList, count, duration, millis, UNKNOWN} from '../kit/format.js';
import {live} from '../kit/live.js';
import {badge, brokerLink, card, topicLink} from '../kit/parts.js';
import {empty, loaded, notice} from '../kit/states.js';
import {column, figure, ifAny, table} from '../kit/table.js';

const NOTICEABLE_MS = 1000;

export function replication(id) {
  return loaded(live(path`/brokers/${id}/replication`), ({leaders, followers, staleBrokers}) => {
    const isSilent = staleBrokers.includes(Number(id));
    const othersAreSilent = staleBrokers.length > Number(isSilent);
    return [
      staleBrokers.length > 0 && notice('warning', `There are no figures from ${brokerList(staleBrokers)}.`,
        'Only a leader knows how far its followers are behind, so the partitions that are led there are missing.'),
      card('Behind its leaders', lags(leaders, 'Leader', lag => lag.leader,
        othersAreSilent ? 'Unknown.' : 'It follows no partition that has a leader.')),
      card('Its followers', lags(followers, 'Follower', lag => lag.follower,
        isSilent ? 'Unknown.' : 'It leads no partition that has another replica.')),
    ];
  });
}

function lags(rows, title, brokerOf, ifNone) {
  const isBehind = lag => lag.furthest && lag.lagMs >= NOTICEABLE_MS;
  return rows.length === 0 ? empty(ifNone) : table({
    rows,
    key: brokerOf,
    columns: [
      column(title, lag => brokerLink(brokerOf(lag))),
      figure('Partitions', lag => count(lag.partitions)),
      figure('Out of sync', ({outOfSync}) => (outOfSync > 0 ? badge(count(outOfSync), 'warning') : count(0))),
      figure('Records behind', lag => (lag.unknown > 0 && lag.lagRecords === 0 ? UNKNOWN : bounded(lag, count(lag.lagRecords)))),
      figure('Time behind', lag => bounded(lag, lag.lagMs < NOTICEABLE_MS ? millis(lag.lagMs) : duration(lag.lagMs / 1000))),
      ifAny(isBehind, column('Furthest behind', lag => isBehind(lag) && [topicLink(lag.furthest.topic), `, partition ${lag.furthest.partition}`])),
    ],
  });
}

/** A follower that has not fetched in this leader epoch may lack earlier records too. */
function bounded({unknown}, text) {
  return unknown > 0 ? `at least ${text}` : text;
}

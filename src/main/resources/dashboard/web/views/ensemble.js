import {h} from '../kit/dom.js';
import {plural} from '../kit/format.js';
import {badge, brokerLink, card, muted} from '../kit/parts.js';
import {column, ifAny, table} from '../kit/table.js';

const STATES = {
  leader: ['Leader', 'accent'],
  follower: ['Follower', 'ok'],
  serving: ['Serving', 'ok'],
  electing: ['Electing', 'warning'],
  synchronizing: ['Synchronizing', 'warning'],
  empty: ['Empty', 'warning'],
  unreachable: ['Unreachable', 'critical'],
};

/** The overview's card on ZooKeeper. Only an ensemble has members worth a table. */
export function ensembleCard(zooKeeper) {
  const {kind, servers, summary, members} = zooKeeper;
  if (kind !== 'ensemble') return card('ZooKeeper', h('p.card-text', summary), muted(h('span.mono', servers)));
  return card('ZooKeeper',
    table({
      rows: members,
      key: member => member.id,
      columns: [
        column('Member', member => h('span.name', brokerLink(member.id))),
        column('State', member => badge(...STATES[member.state])),
        column('Entry', member => h('span.mono', member.entry)),
        ifAny(member => member.reason, column('Reason', member => member.reason)),
      ],
    }),
    margin(zooKeeper));
}

function margin({hasQuorum, failuresTolerated}) {
  if (!hasQuorum) return badge('No quorum', 'critical');
  if (failuresTolerated === null) return badge('Members unknown', 'warning');
  return failuresTolerated === 0
    ? badge('Takes no further failure', 'warning')
    : badge(`Takes ${plural(failuresTolerated, 'more failure')}`, 'ok');
}

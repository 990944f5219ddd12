import {deleteGroup, resetOffsets} from '../actions/groups.js';
import {chart} from '../kit/chart.js';
import {h} from '../kit/dom.js';
import {UNKNOWN, age, ago, count, dateTime, plural, ranges, rate, short} from '../kit/format.js';
import {live} from '../kit/live.js';
import {action, badge, brokerLink, muted, offset, pageHeader, stat, stats, tabs, topicLink} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {may} from '../kit/session.js';
import {empty, loaded, notice} from '../kit/states.js';
import {column, figure, listing} from '../kit/table.js';
import {groupBadges, outlook, problemBadges} from './groups.js';
import {settingList} from './settings.js';
import {shareNotices, sharePartitionList, shareTotals} from './share-group.js';

const HISTORY_EVERY_MS = 5000;
/** The transactions of a healthy application come and go faster than anyone could read of them. */
const BRIEF_TRANSACTION_MS = 5000;
const NAMED_TRANSACTIONS = 3;

export function groupView(id) {
  const poll = live('/group', {id});
  return [
    pageHeader({
      title: id,
      parents: [['Groups', href(['groups'])]],
      badges: poll.data && [groupBadges(poll.data), badge(`${poll.data.type} protocol`)],
      actions: poll.data && [
        may('commitOffsets', {group: id}) && action('Reset offsets', () => resetOffsets(poll.data)),
        may('deleteGroup', {group: id}) && action('Delete group', () => deleteGroup(poll.data), 'danger'),
      ],
    }),
    loaded(poll, group => [
      group.state === 'NotReady' && notice('warning', 'The group runs no tasks.',
        'A topic is missing, or has the wrong number of partitions. The overview and klamm doctor say which.'),
      group.share ? shareNotices(group) : problemNotices(group.problems),
      transactionNotices(id),
      group.share ? shareTotals(group) : totals(group),
      loaded(live('/group/history', {id}, HISTORY_EVERY_MS), ({timeMs, lag}) =>
        chart({title: 'Lag', timeMs, lines: [['Records', lag]], format: short})),
      tabs(['groups', id], {
        partitions: ['Partitions', () => (group.share ? sharePartitionList(id) : offsetList(id))],
        members: ['Members', () => memberList(id)],
        settings: group.type !== 'classic' && may('describeGroupSettings', {group: id}) &&
          ['Settings', () => settingList('/group/settings', 'group', may('alterGroupSettings', {group: id}), {id, type: group.type})],
      }),
    ]),
  ];
}

function problemNotices({deletedUnread, uncommitted, beyondEnd}) {
  return [
    deletedUnread > 0 && notice('critical', `Deleted unread: ${plural(deletedUnread, 'record')} of the lag.`,
      'Retention or Delete records has passed the group. It goes on where its auto.offset.reset says, unless you reset its offsets.'),
    beyondEnd > 0 && notice('warning', `The group’s offset is beyond the end of ${plural(beyondEnd, 'partition')}.`,
      'The log was cut back, or a wrong offset was committed. The group may miss new records until you reset its offsets.'),
    uncommitted > 0 && notice('warning', `The group has no offset in ${plural(uncommitted, 'partition')} with records.`,
      'The lag leaves those out. A consumer starts there where its auto.offset.reset says.'),
  ];
}

function transactionNotices(id) {
  const {items = [], nowMs} = live('/group/transactions', {id}).data ?? {};
  const lasting = items.filter(each => each.state === 'hanging' || nowMs - (each.startedMs ?? each.lastWriteMs) >= BRIEF_TRANSACTION_MS);
  return [
    lasting.slice(0, NAMED_TRANSACTIONS).map(transactionNotice),
    lasting.length > NAMED_TRANSACTIONS && muted(`Transactions hold back ${plural(lasting.length - NAMED_TRANSACTIONS, 'more partition')}.`),
  ];
}

function transactionNotice({topic, partition, startOffset, state, transactionalId, startedMs, timesOutMs}) {
  const whose = transactionalId == null ? 'A transaction' : `The transaction of ${transactionalId}`;
  const abort = h('code', `klamm transactions abort --topic ${topic} --partition ${partition} --start-offset ${startOffset}`);
  const ending = 'It ends once each of its partitions has a leader and enough replicas in sync.';
  const [condition, mend] = {
    open: [`has been open for ${age(startedMs)}`, [`It times out at ${dateTime(timesOutMs)}. To end it now: `, abort]],
    hanging: ['hangs', ['No coordinator will end it. Abort it: ', abort]],
    mirrored: ['is open at the source of a mirror', 'It ends when its marker is copied, or when the topic is promoted.'],
    committing: ['is being committed', ending],
    aborting: ['is being aborted', ending],
  }[state] ?? ['is open', 'A coordinator that may know it does not answer.'];
  return notice(state === 'hanging' ? 'critical' : 'warning',
    `${whose} ${condition}, and with read_committed the group cannot read past offset ${startOffset} of ${topic}-${partition}.`, mend);
}

function totals(group) {
  const {stale} = group;
  return stats(
    stat('Lag', count(group.lag), {stale, note: 'records'}),
    stat('Catches up', outlook(group), {stale}),
    stat('Reading', rate(group.consumedPerSecond), {stale, note: 'records committed'}),
    stat('Members', count(group.members), {stale, note: group.protocol && `assigned by ${group.protocol}`}),
    stat('Partitions', count(group.partitions), {stale}),
    stat('Coordinator', brokerLink(group.coordinator)));
}

function offsetList(id) {
  return listing({
    route: '/group/partitions',
    query: {id},
    noun: 'partitions',
    defaultSort: 'partition',
    key: each => `${each.topic} ${each.partition}`,
    nothing: empty('The group has no offsets and no assignments.', 'They appear when a member is given partitions, or commits.'),
    columns: [
      column('Topic', each => topicLink(each.topic), 'partition'),
      figure('Partition', each => each.partition),
      figure('Lag', each => [each.problems && problemBadges(each.problems), ' ', count(each.lag)], 'lag'),
      figure('Committed', nextRecordLink),
      figure('High watermark', each => offset(each.highWatermark)),
      figure('Last commit', each => ago(each.committedMs), 'committedMs'),
      column('Read by', each => (each.memberId ? [h('span.wraps', each.clientId), muted(` ${each.host}`)] : muted('Nobody')), 'clientId'),
    ],
  });
}

function nextRecordLink({topic, partition, committedOffset}) {
  if (committedOffset == null) return UNKNOWN;
  const link = href(['topics', topic, 'records'], {from: 'offset', partition, offset: committedOffset});
  return h('a.mono', {href: link, title: 'Show the records that the group reads next'}, committedOffset);
}

function memberList(id) {
  return listing({
    route: '/group/members',
    query: {id},
    noun: 'members',
    defaultSort: 'clientId',
    key: member => member.id,
    nothing: empty('The group has no members.', 'Start a consumer with this group.id. Until then its offsets can be reset.'),
    columns: [
      column('Client id', member => [h('span.name', member.clientId), h('div.note.mono.wraps', member.id)], 'clientId'),
      column('Host', member => h('span.mono', member.host), 'host'),
      column('Instance id', member => h('span.wraps', member.instanceId ?? UNKNOWN)),
      column('Assigned', ({assignment}) => (assignment.length === 0 ? muted('Nothing') : assignment.map(({topic, partitions}) =>
        h('div.wraps', topicLink(topic), ' ', ranges(partitions))))),
      figure('Lag', member => count(member.lag), 'lag'),
    ],
  });
}

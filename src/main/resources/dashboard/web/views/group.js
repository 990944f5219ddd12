import {deleteGroup, resetOffsets} from '../actions/groups.js';
import {chart} from '../kit/chart.js';
import {h} from '../kit/dom.js';
import {UNKNOWN, ago, count, ranges, rate, short} from '../kit/format.js';
import {live} from '../kit/live.js';
import {action, badge, brokerLink, muted, offset, pageHeader, stat, stats, tabs, topicLink} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {may} from '../kit/session.js';
import {empty, loaded} from '../kit/states.js';
import {column, figure, listing} from '../kit/table.js';
import {groupBadges, outlook} from './groups.js';

const HISTORY_EVERY_MS = 5000;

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
      totals(group),
      loaded(live('/group/history', {id}, HISTORY_EVERY_MS), ({timeMs, lag}) =>
        chart({title: 'Lag', timeMs, lines: [['Records', lag]], format: short})),
      tabs(['groups', id], {
        partitions: ['Partitions', () => offsetList(id)],
        members: ['Members', () => memberList(id)],
      }),
    ]),
  ];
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
      figure('Lag', each => count(each.lag), 'lag'),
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

// The parts of a group's page that differ for a share group.

import {h} from '../kit/dom.js';
import {UNKNOWN, age, count, plural, rate} from '../kit/format.js';
import {brokerLink, muted, stat, stats, topicLink} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {empty, notice} from '../kit/states.js';
import {column, figure, listing} from '../kit/table.js';
import {outlook, problemBadges} from './groups.js';

export function shareNotices({problems}) {
  return problems.deletedUnread > 0 && notice('critical', `Deleted unread: ${plural(problems.deletedUnread, 'record')} of those that wait.`,
    'Retention or Delete records has passed the group. It goes on at the oldest record that is left.');
}

export function shareTotals(group) {
  const {stale, share} = group;
  return [
    stats(
      stat('Waiting', count(share.waiting), {stale, note: 'records'}),
      stat('In flight', count(share.inFlight), {stale, note: 'held by members'}),
      stat('Oldest', oldest(share), {stale, note: 'unfinished record'}),
      stat('Redelivered', count(share.redelivered), {stale, note: 'since the last reset'}),
      stat('Dead-lettered', count(share.deadLettered), {stale, note: 'since the last reset'})),
    stats(
      stat('Catches up', outlook(group), {stale}),
      stat('Reading', rate(group.consumedPerSecond), {stale, note: 'records finished'}),
      stat('Members', count(group.members), {stale}),
      stat('Partitions', count(group.partitions), {stale}),
      stat('Coordinator', brokerLink(group.coordinator))),
  ];
}

export function sharePartitionList(id) {
  return listing({
    route: '/group/partitions',
    query: {id},
    noun: 'partitions',
    defaultSort: 'partition',
    key: each => `${each.topic} ${each.partition}`,
    nothing: empty('The group has read no topic yet.', 'Partitions appear when a member subscribes, or its offsets are reset.'),
    columns: [
      column('Topic', each => topicLink(each.topic), 'partition'),
      figure('Partition', each => each.partition),
      figure('Waiting', each => [each.problems && problemBadges(each.problems), ' ', count(each.share.waiting)], 'lag'),
      figure('In flight', each => count(each.share.inFlight)),
      figure('Oldest', each => oldest(each.share)),
      figure('Redelivered', each => count(each.share.redelivered)),
      figure('Dead-lettered', each => count(each.share.deadLettered)),
      figure('Start offset', firstRecordLink),
    ],
  });
}

function oldest({lag, oldestMs}) {
  return lag === 0 ? muted('None') : age(oldestMs);
}

function firstRecordLink({topic, partition, committedOffset}) {
  if (committedOffset == null) return UNKNOWN;
  const link = href(['topics', topic, 'records'], {from: 'offset', partition, offset: committedOffset});
  return h('a.mono', {href: link, title: 'Show the records from the oldest unfinished one on'}, committedOffset);
}

import {h} from '../kit/dom.js';
import {UNKNOWN, count, duration, rate} from '../kit/format.js';
import {badge, brokerLink, groupLink, pageHeader, segments, someOf, staleBadge, topicLink} from '../kit/parts.js';
import {here, href} from '../kit/route.js';
import {may} from '../kit/session.js';
import {empty} from '../kit/states.js';
import {column, figure, listing} from '../kit/table.js';

const STATES = {
  Stable: ['Stable', 'ok'],
  Empty: ['Empty', null, 'It has offsets, but no members.'],
  PreparingRebalance: ['Rebalancing', 'warning', 'It waits for its members to join.'],
  Assigning: ['Assigning', 'warning', 'Its coordinator works out new assignments.'],
  Reconciling: ['Reconciling', 'warning', 'Its members hand partitions over.'],
  NotReady: ['Not ready', 'warning', 'Its topology cannot run, as when a topic is missing.'],
  CompletingRebalance: ['Assigning', 'warning', 'It waits for its leader to assign the partitions.'],
};
const TRENDS = {
  caughtUp: ['Caught up', 'muted'],
  steady: ['Holding steady', 'muted'],
  fallingBehind: ['Falling behind', 'warning'],
  stopped: ['Not reading', 'warning'],
};

export function groupsView() {
  return [pageHeader({title: 'Groups'}), groupList()];
}

/** Those that read a topic, or all. */
export function groupList(topic) {
  const {state} = here.query;
  const orHidden = may('describeGroup') ? '' : ', or none that you may see';
  return listing({
    route: '/groups',
    query: {topic, state},
    noun: 'groups',
    defaultSort: 'id',
    key: group => group.id,
    filters: segments('State', 'state', [['', 'All'], ...['Stable', 'Empty'].map(each => [each, STATES[each][0]])]),
    nothing: state ? empty(`No group is in this state${orHidden}.`) : empty(
      topic ? `No group reads this topic${orHidden}.` : `There are no groups${orHidden || ' yet'}.`,
      'A group appears when a consumer with a group.id joins or commits.',
      h('a.button', {href: href(['connect'], {topic})}, 'Connect a consumer')),
    columns: [
      column('Group', group => groupLink(group.id), 'id'),
      column('Type', group => group.type),
      column('State', groupBadges, 'state'),
      figure('Members', group => count(group.members), 'members'),
      !topic && column('Topics', group => someOf(group.topics.slice(0, 2).map(topicLink), group.topicCount)),
      figure('Lag', group => count(group.lag), 'lag'),
      figure('Reading', group => rate(group.consumedPerSecond), 'consumedPerSecond'),
      figure('Catches up', outlook, 'catchUpSeconds'),
      column('Coordinator', group => brokerLink(group.coordinator), 'coordinator'),
    ],
  });
}

export function groupBadges({state, stale, problems}) {
  return [badge(...(STATES[state] ?? [state])), problemBadges(problems), stale && staleBadge()];
}

export function problemBadges({deletedUnread, uncommitted, beyondEnd}) {
  return [
    deletedUnread > 0 && [' ', badge(`${count(deletedUnread)} deleted unread`, 'critical', 'These records were deleted before the group committed them.')],
    beyondEnd > 0 && [' ', badge('Beyond the end', 'warning', 'A committed offset is above the high watermark.')],
    uncommitted > 0 && [' ', badge('Offset missing', 'warning', 'A partition has records and no committed offset, so the lag leaves it out.')],
  ];
}

export function outlook({trend, catchUpSeconds}) {
  if (trend === 'catchingUp') return `in ${duration(catchUpSeconds)}`;
  const [text, tone] = TRENDS[trend] ?? [UNKNOWN];
  return h('span', {class: tone}, text);
}

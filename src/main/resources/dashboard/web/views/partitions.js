import {electUncleanly} from '../actions/leaders.js';
import {h} from '../kit/dom.js';
import {bytes, count} from '../kit/format.js';
import {action, badge, brokerLink, muted, offset, pageHeader, segments, staleBadge, topicLink} from '../kit/parts.js';
import {here, href} from '../kit/route.js';
import {may} from '../kit/session.js';
import {empty} from '../kit/states.js';
import {column, figure, listing} from '../kit/table.js';
import {replicaLegend, replicaPicture} from './replicas.js';
import {openProducersLink} from './transactions.js';

const STATES = {
  healthy: ['Healthy', 'ok'],
  underReplicated: ['Under-replicated', 'warning', 'A replica is not in sync.'],
  underMinIsr: ['Under minimum', 'critical', 'Too few replicas are in sync, so writes with acks=all are refused.'],
  offline: ['Offline', 'critical', 'There is no leader, so nothing can be read or written.'],
};
const FILTERS = [['', 'All'], ...['underReplicated', 'underMinIsr', 'offline'].map(state => [state, STATES[state][0]])];

export function partitionsView() {
  return [pageHeader({title: 'Partitions'}), partitionList({})];
}

/** Those of a topic, those with a replica on a broker, or all. */
export function partitionList({topic, broker}) {
  const {state} = here.query;
  return listing({
    route: '/partitions',
    query: {topic, broker, state},
    noun: 'partitions',
    defaultSort: 'partition',
    key: each => `${each.topic} ${each.partition}`,
    filters: segments('State', 'state', FILTERS),
    nothing: nothing(state, topic != null || may('describeTopic')),
    footnote: replicaLegend(),
    columns: [
      !topic && column('Topic', each => topicLink(each.topic), 'partition'),
      column('Partition', each => (!topic || may('readTopic', {topic}) ? recordsLink(each) : each.partition), topic && 'partition'),
      column('State', each => [badge(...STATES[each.state]), each.stale && staleBadge()], 'state'),
      column('Leader', leader, 'leader'),
      column('Replicas', replicaPicture),
      figure('Start', each => offset(each.startOffset)),
      figure('High watermark', highWatermark),
      figure('Records', each => count(each.records), 'records'),
      figure('Size', each => bytes(each.sizeBytes), 'sizeBytes'),
    ],
  });
}

function nothing(state, seesAll) {
  if (state) return empty(seesAll ? 'No partition is in this state.' : 'No partition that you may see is in this state.');
  return empty(seesAll ? 'There are no partitions here.' : 'There are no partitions here, or none that you may see.', 'They come with topics.');
}

function leader(partition) {
  if (partition.leader == null) {
    return may('alterPlacement') ? action('Force a leader', () => electUncleanly(partition), 'small danger') : muted('None');
  }
  return [brokerLink(partition.leader), h('div.note', `epoch ${partition.leaderEpoch}`)];
}

function highWatermark({topic, partition, highWatermark: text, stableOffset, unstable, uncommitted}) {
  return [
    offset(text),
    text != null && uncommitted == null && h('div.note', {title: 'The replicas that know do not answer.'}, 'or more'),
    unstable > 0 && h('div.note', {title: `An open transaction holds ${count(unstable)} offsets back from read_committed consumers.`},
      openProducersLink(topic, partition, `stable at ${stableOffset}`)),
  ];
}

function recordsLink({topic, partition}) {
  return h('a.name', {href: href(['topics', topic, 'records'], {partition}), title: 'Show its records'}, partition);
}

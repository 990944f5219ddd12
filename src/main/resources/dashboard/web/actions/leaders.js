import {Problem, call} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {ago, brokerList, plural} from '../kit/format.js';
import {live} from '../kit/live.js';
import {loaded, notice} from '../kit/states.js';

/** In one topic, or in all. */
export function electPreferredLeaders(topic) {
  ask({
    title: 'Elect preferred leaders',
    verb: 'Elect',
    fields: () => h('p', `Each partition of ${topic ?? 'the cluster'} goes to the first of its replicas, if that is in sync. No record is lost.`),
    run: () => elect({type: 'preferred', topic}, 'No partition needed a new leader.'),
  });
}

export function electUncleanly({topic, partition}) {
  ask({
    title: `Force a leader on ${topic}-${partition}?`,
    verb: 'Elect',
    confirm: topic,
    fields: () => [
      notice('critical', 'Acknowledged records may be lost for good.',
        'A replica that is not in sync will lead, and the others will erase what it lacks. If you can, start the missing broker instead.'),
      loaded(live('/partitions', {topic, partition}), ({items}) => items.map(outlook)),
    ],
    run: ({confirm}) => elect({type: 'unclean', topic, partitions: [partition], confirm}, `${topic}-${partition} has a leader again, so none was forced.`),
  });
}

function outlook({leader, replicas}) {
  if (leader != null) return h('p', `Broker ${leader} leads it now, so there is nothing to force.`);
  const running = replicas.filter(replica => replica.running);
  const ids = running.map(replica => replica.brokerId);
  const headline = ['No replica is running, so none can lead.', `Broker ${ids[0]} will lead.`][ids.length]
    ?? `Of ${brokerList(ids)}, the one with the most complete log will lead.`;
  return [
    h('p', h('strong', headline)),
    running.map(replica => h('p', `Broker ${replica.brokerId} is running. ${logEnd(replica)}`)),
    replicas.filter(replica => !replica.running).map(replica => h('p',
      h('strong', `Broker ${replica.brokerId} is missing${replica.inSync ? ', and was in sync' : ''}.`), ` ${logEnd(replica)}`,
      !replica.offline && ' The election waits until its ZooKeeper session has ended.')),
  ];
}

function logEnd({endOffset, stale, reportedMs}) {
  if (endOffset == null) return 'Where its log ends is not known.';
  return stale ? `Its log ended at ${endOffset} when it last reported, ${ago(reportedMs)}, and may have grown since.` : `Its log ends at ${endOffset}.`;
}

async function elect(body, ifNotNeeded) {
  const {changed, failures} = await call('POST', '/elections', {body});
  if (failures.length === 0) return changed === 0 ? ifNotNeeded : `Elected ${plural(changed, 'leader')}.`;
  const [{topic, partition, cause}] = failures;
  throw new Problem({
    code: 'conflict',
    cause: `${plural(failures.length, 'election')} failed, and ${changed} succeeded.`,
    mend: `${topic}-${partition}: ${cause}`,
  });
}

import {Problem, call} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {plural} from '../kit/format.js';
import {notice} from '../kit/states.js';

/** In one topic, or in all. */
export function electPreferredLeaders(topic) {
  ask({
    title: 'Elect preferred leaders',
    verb: 'Elect',
    fields: () => h('p', `Each partition of ${topic ?? 'the cluster'} goes to the first of its replicas, if that is in sync. No record is lost.`),
    run: () => elect({type: 'preferred', topic}),
  });
}

export function electUncleanly({topic, partition}) {
  ask({
    title: `Force a leader on ${topic}-${partition}?`,
    verb: 'Elect',
    confirm: topic,
    fields: () => notice('critical', 'Acknowledged records may be lost for good.',
      'A replica that is not in sync will lead, and the others will erase what it lacks. If you can, start the missing broker instead.'),
    run: ({confirm}) => elect({type: 'unclean', topic, partitions: [partition], confirm}),
  });
}

async function elect(body) {
  const {changed, failures} = await call('POST', '/elections', {body});
  if (failures.length === 0) return changed === 0 ? 'No partition needed a new leader.' : `Elected ${plural(changed, 'leader')}.`;
  const [{topic, partition, cause}] = failures;
  throw new Problem({
    code: 'conflict',
    cause: `${plural(failures.length, 'election')} failed, and ${changed} succeeded.`,
    mend: `${topic}-${partition}: ${cause}`,
  });
}

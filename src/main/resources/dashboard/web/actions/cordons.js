// Cordoning a broker or one of its log directories, and undoing that.

import {call} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';

/** Without a directory, it is about the whole broker. */
export function setCordon({broker, directory, cordoned}) {
  const verb = cordoned ? 'Cordon' : 'Uncordon';
  const subject = directory ? `${directory} of broker ${broker}` : `broker ${broker}`;
  const effect = cordoned
    ? 'It keeps and serves its replicas, and takes no new ones until you uncordon it.'
    : 'It takes new replicas again. Those that were moved away do not come back by themselves.';
  ask({
    title: `${verb} ${subject}?`,
    verb,
    fields: () => h('p', effect),
    async run() {
      await call('PATCH', '/cordons', {body: {broker, directory, cordoned}});
      return `${verb}ed ${subject}.`;
    },
  });
}

import {Problem, call, path} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {checkbox, field, input, select} from '../kit/fields.js';
import {withCode} from '../kit/parts.js';
import {notice} from '../kit/states.js';

const LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL'];
const MAY_ERASE_RECORDS = /^(log\.)?(retention\.|cleanup\.policy)/;
const UNCHANGED = 'Nothing was changed.';

/** `ownSource` is the source of what is set at `route`. Only such a value can be taken back there. */
export function editSetting(route, ownSource, {name, value, source, sensitive, description}) {
  const mayErase = MAY_ERASE_RECORDS.test(name);
  const changeIn = values => {
    if (values.reset) return {reset: [name]};
    return values.value === undefined || values.value === (value ?? '') ? null : {set: {[name]: values.value}};
  };
  let warnedOf; // The change that the broker last found risky. Any other is checked anew.
  const isWarned = change => change != null && (mayErase || JSON.stringify(change) === warnedOf);
  ask({
    title: `Change ${name}`,
    verb: 'Save',
    confirm: values => (isWarned(changeIn(values)) ? name : null),
    fields: ({reset}) => [
      h('p.muted', withCode(description)),
      field('Value', input('value', {value, type: sensitive && 'password', disabled: Boolean(reset)})),
      source === ownSource && checkbox('reset', 'Remove this value, and inherit one again'),
      mayErase && notice('warning', 'This setting decides which records are erased.', 'It takes effect at once.'),
    ],
    async run(values) {
      const change = changeIn(values);
      if (!change) return UNCHANGED;
      await call('PATCH', route, {body: {...change, onlyIfSafe: !isWarned(change)}}).catch(problem => {
        if (problem.code !== 'confirmation_needed') throw problem;
        warnedOf = JSON.stringify(change);
        throw new Problem({code: problem.code, cause: problem.message, mend: 'Nothing was changed yet.'});
      });
      return `Changed ${name}.`;
    },
  });
}

export function setLogLevel(broker, {name, level}) {
  ask({
    title: 'Change a log level',
    verb: 'Save',
    fields: () => field(h('code', name), select('level', LEVELS.map(each => [each, each]), {value: level}),
      `It holds until broker ${broker} restarts.`),
    async run(values) {
      if (values.level === level) return UNCHANGED;
      await call('PATCH', path`/brokers/${broker}/loggers`, {body: {set: {[name]: values.level}}});
      return `${name} now logs at ${values.level}.`;
    },
  });
}

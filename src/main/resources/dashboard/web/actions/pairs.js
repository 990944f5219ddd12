// Headers and settings, as they are typed into a dialog.

import {Problem} from '../kit/api.js';

/** Lines of `name=value`, as pairs. Throws for any other line that is not blank. `what` names the field. */
export function pairsIn(text, what) {
  return text.split(/\r?\n/).flatMap((line, index) => {
    if (!line.trim()) return [];
    const [, name = '', value] = line.match(/^([^=]*)=(.*)$/s) ?? [];
    // A colon and a space are HTTP's way to write a header, whose value here happens to hold a "=".
    if (!name.trim() || name.includes(': ')) {
      throw new Problem({
        code: 'bad_request',
        cause: `Line ${index + 1} of the ${what} is not name=value.`,
        mend: 'Put a name and “=” before the value, which may be empty.',
      });
    }
    return [[name.trim(), value]];
  });
}

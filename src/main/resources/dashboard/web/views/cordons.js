// Which brokers and log directories take no new replicas.

import {setCordon} from '../actions/cordons.js';
import {h} from '../kit/dom.js';
import {live} from '../kit/live.js';
import {action, badge, brokerLink, card} from '../kit/parts.js';
import {may} from '../kit/session.js';
import {buttons, column, table} from '../kit/table.js';

const cordons = () => live('/cordons').data?.cordons;

/** Without a directory, whether the whole broker is. */
export function isCordoned(broker, directory) {
  const cordon = cordons()?.find(each => each.broker === broker);
  return Boolean(cordon?.whole || cordon?.directories.includes(directory));
}

export function cordonBadge(broker, directory) {
  return isCordoned(broker, directory) && badge('Cordoned', 'warning', 'It takes no new replicas.');
}

export function cordonAction(broker, directory, kind) {
  const cordoned = isCordoned(broker, directory);
  const label = cordoned ? 'Uncordon' : 'Cordon';
  const change = () => setCordon({broker, directory, cordoned: !cordoned});
  return cordons() && may('alterClusterSettings') && action(label, change, kind);
}

export function cordonList() {
  const rows = (cordons() ?? []).flatMap(({broker, whole, directories}) =>
    whole ? [{broker}] : directories.map(directory => ({broker, directory})),
  );
  const columns = [
    column('Broker', ({broker}) => brokerLink(broker)),
    column('Takes no new replicas in', ({directory}) => (directory ? h('span.mono.wraps', directory) : 'Any directory')),
    buttons(({broker, directory}) => cordonAction(broker, directory, 'small')),
  ];
  return rows.length > 0 && card('Cordoned', table({rows, key: row => `${row.broker} ${row.directory}`, columns}));
}

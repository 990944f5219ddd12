// The tree, one node at a time: #/zookeeper/brokers/ids/1.

import {h} from '../kit/dom.js';
import {icon} from '../kit/icons.js';
import {live} from '../kit/live.js';
import {badge, card, pageHeader} from '../kit/parts.js';
import {here, href} from '../kit/route.js';
import {empty, loaded} from '../kit/states.js';
import {nothingHere, pager, searchBox} from '../kit/table.js';
import {payloadBlock} from './payload.js';

const EVERY_MS = 5000;

export function zooKeeperView() {
  const names = here.segments.slice(1).filter(Boolean);
  const linkTo = path => href(['zookeeper', ...path]);
  const {search, page} = here.query;
  const poll = live('/zookeeper', {path: `/${names.join('/')}`, search, page}, EVERY_MS);
  return [
    pageHeader({
      title: names.at(-1) ?? 'ZooKeeper',
      parents: names.map((name, depth) => [names[depth - 1] ?? 'ZooKeeper', linkTo(names.slice(0, depth))]),
      badges: poll.data && badges(poll.data),
    }),
    loaded(poll, ({path, data, masked, children}) => h('div.columns.tree', {key: path},
      h('section.card',
        h('div.toolbar', searchBox('Search children')),
        children.items.length === 0 ? nothingHere(children, 'children', empty('This node has no children.')) : [
          h('ul.children', children.items.map(({name}) =>
            h('li', {key: name}, h('a.mono', {href: linkTo([...names, name])}, name, icon('chevron'))))),
          pager(children),
        ]),
      card(null, data?.data
        ? payloadBlock(path, data)
        : empty(masked ? 'The data is withheld, since it holds credentials.' : 'This node holds no data.')))),
  ];
}

function badges({version, ephemeral, masked}) {
  return [
    badge(`Version ${version}`),
    ephemeral && badge('Ephemeral', 'accent', 'It goes when its session ends.'),
    masked && badge('Credentials masked', 'warning'),
  ];
}

// Who can log in, what each may do, and how fast.

import {addAcls, changeQuotas, deleteUser, QUOTAS, removeAcl, setPassword} from '../actions/security.js';
import {h} from '../kit/dom.js';
import {byteRate, count} from '../kit/format.js';
import {action, badge, muted, pageHeader, tabs} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {session} from '../kit/session.js';
import {empty} from '../kit/states.js';
import {buttons, column, figure, listing} from '../kit/table.js';

const RESOURCES = {TransactionalId: 'Transactional id', DelegationToken: 'Delegation token'};
const ENTITIES = {'user': 'user', 'client-id': 'client id', 'ip': 'address'};
const UNITS = {'B/s': byteRate, '%': value => `${value} %`, '/s': value => `${count(value)}/s`};

export function securityView() {
  const {cluster, clusterSettings} = session.views;
  return [
    pageHeader({title: 'Security'}),
    tabs(['security'], {
      ...(cluster && {users: ['Users', users], acls: ['ACLs', acls]}),
      ...((clusterSettings || !cluster) && {quotas: ['Quotas', quotas]}),
    }),
  ];
}

function users() {
  return listing({
    route: '/users',
    noun: 'users',
    defaultSort: 'name',
    key: user => user.name,
    filters: action('Add user', () => setPassword(), 'primary'),
    nothing: empty('There are no SCRAM users.', 'Those who log in with PLAIN, a token or a certificate are not listed here.'),
    columns: [
      column('User', ({name}) => h('span.name', name), 'name'),
      column('Mechanisms', ({mechanisms}) => mechanisms.map(each => [badge(each), ' '])),
      session.views.acls && column('Rights', ({name}) => h('a', {href: href(['security', 'acls'], {search: `User:${name}`})}, 'Show ACLs')),
      buttons(({name}) => [action('Set password', () => setPassword(name), 'small'), ' ', action('Delete', () => deleteUser(name), 'small')]),
    ],
  });
}

function acls() {
  if (!session.views.acls) {
    return h('section.card', empty('ACLs are off.', 'Every client may do everything. Set authorizer.class.name on every broker to turn them on.'));
  }
  return listing({
    route: '/acls',
    noun: 'ACLs',
    defaultSort: 'resource',
    key: acl => JSON.stringify(acl),
    filters: action('Add ACLs', addAcls, 'primary'),
    nothing: empty('There are no ACLs yet.', 'Super users need none.'),
    columns: [
      column('Resource', resource, 'resource'),
      column('Principal', ({principal}) => h('span.name', principal), 'principal'),
      column('Permission', ({permission}) => badge(permission, permission === 'Deny' ? 'critical' : 'ok'), 'permission'),
      column('Operation', ({operation}) => operation, 'operation'),
      column('From', ({host}) => (host === '*' ? muted('Anywhere') : h('span.mono', host))),
      buttons(acl => action('Remove', () => removeAcl(acl), 'small')),
    ],
  });
}

function resource({resourceType, name, patternType}) {
  const type = RESOURCES[resourceType] ?? resourceType;
  if (resourceType === 'Cluster') return type;
  if (patternType === 'Prefixed') return [muted(`${type}s that start with `), h('span.name', name)];
  return name === '*' ? `Every ${type.toLowerCase()}` : [muted(`${type} `), h('span.name', name)];
}

function quotas() {
  return listing({
    route: '/quotas',
    noun: 'quotas',
    defaultSort: 'entity',
    key: quota => JSON.stringify(quota.entity),
    filters: action('Add quota', () => changeQuotas(), 'primary'),
    nothing: empty('There are no quotas.', 'Every client may go as fast as the brokers can.'),
    columns: [
      column('For', ({entity}) => entity.map((part, index) => [index > 0 && ', ', entityPart(part)]), 'entity'),
      ...QUOTAS.map(({key, label, unit}) => figure(label, ({values}) => (key in values ? UNITS[unit](values[key]) : muted('Not set')))),
      buttons(quota => action('Change', () => changeQuotas(quota), 'small')),
    ],
  });
}

function entityPart({type, name}) {
  return name == null ? `each ${ENTITIES[type]}` : [muted(`${ENTITIES[type]} `), h('span.name', name)];
}

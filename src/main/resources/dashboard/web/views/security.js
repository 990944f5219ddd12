// Who can log in, what each may do, and how fast.

import {addAcls, changeQuotas, deleteUser, OPERATIONS, QUOTAS, removeAcl, removeQuotas, RESOURCE_TYPES, same, setPassword} from '../actions/security.js';
import {h} from '../kit/dom.js';
import {field, input, row, select, valuesOf} from '../kit/fields.js';
import {byteRate, count} from '../kit/format.js';
import {live} from '../kit/live.js';
import {action, badge, muted, pageHeader, tabs} from '../kit/parts.js';
import {amend, here, href} from '../kit/route.js';
import {may, session} from '../kit/session.js';
import {empty, loaded, notice} from '../kit/states.js';
import {buttons, column, figure, listing, table} from '../kit/table.js';

const RESOURCES = {TransactionalId: 'Transactional id', DelegationToken: 'Delegation token'};
const ENTITIES = {'user': 'user', 'client-id': 'client id', 'ip': 'address'};
const UNITS = {'B/s': byteRate, '%': value => `${value} %`, '/s': value => `${count(value)}/s`};

const ACL_COLUMNS = [
  column('Resource', resource, 'resource'),
  column('Principal', ({principal}) => h('span.name', principal), 'principal'),
  column('Permission', ({permission, flaw}) => badge(permission, !flaw && (permission === 'Deny' ? 'critical' : 'ok')), 'permission'),
  column('Operation', ({operation}) => operation, 'operation'),
  column('From', ({host}) => (host === '*' ? muted('Anywhere') : h('span.mono', host))),
];

const flawOf = ({flaw}) => flaw && h('p.flaw', badge('Ineffective', 'warning'), ' ', flaw);

export function securityView() {
  const {cluster, clusterSettings} = session.views;
  return [
    pageHeader({title: 'Security'}),
    tabs(['security'], {
      users: cluster && ['Users', users],
      acls: cluster && ['ACLs', acls],
      ...((session.views.acls || !cluster) && {check: cluster && ['Check access', check]}),
      quotas: clusterSettings && ['Quotas', quotas],
    }),
  ];
}

function users() {
  return listing({
    route: '/users',
    noun: 'users',
    defaultSort: 'name',
    key: user => user.name,
    below: flawOf,
    filters: may('alterCluster') && action('Add user', () => setPassword(), 'primary'),
    nothing: empty('There are no SCRAM users.', 'Those who log in with PLAIN, a token or a certificate are not listed here.'),
    columns: [
      column('User', ({name}) => h('span.name', name), 'name'),
      column('Mechanisms', ({mechanisms}) => mechanisms.map(each => [badge(each), ' '])),
      session.views.acls && column('Rights', ({name}) => h('a', {href: href(['security', 'acls'], {principal: `User:${name}`})}, 'Show ACLs')),
      may('alterCluster') && buttons(({name}) => [action('Set password', () => setPassword(name), 'small'), ' ', action('Delete', () => deleteUser(name), 'small')]),
    ],
  });
}

function acls() {
  if (!session.views.acls) {
    return h('section.card', empty('ACLs are off.', 'Every client may do everything. Set authorizer.class.name on every broker to turn them on.'));
  }
  const {principal} = here.query;
  const {superUser, openWithoutAcls} = live('/acls/exemptions', {principal}).data ?? {};
  return [
    superUser && notice('warning', `${principal} is a super user.`, 'It may do everything, and no ACL binds it.'),
    !superUser && openWithoutAcls && notice('warning', 'A resource that no ACL matches is open to everyone.', 'allow.everyone.if.no.acl.found is true.'),
    listing({
      route: '/acls',
      query: {principal},
      noun: 'ACLs',
      defaultSort: 'resource',
      key: acl => JSON.stringify(acl),
      below: flawOf,
      filters: [
        principal && [
          h('span', muted('Those that apply to '), h('span.name', principal)),
          h('a.button', {href: href(['security', 'acls'])}, 'Show all'),
          h('a.button', {href: href(['security', 'check'], {principal})}, 'Check its access'),
        ],
        may('alterCluster') && action('Add ACLs', addAcls, 'primary'),
      ],
      nothing: empty(principal ? `No ACL applies to ${principal}.` : 'There are no ACLs yet.', 'Super users need none.'),
      columns: [...ACL_COLUMNS, may('alterCluster') && buttons(acl => action('Remove', () => removeAcl(acl), 'small'))],
    }),
  ];
}

/** The question is kept in the address. Editing it hides the answer, which would be to another question. */
function check() {
  const {principal = '', resourceType: chosen, name = '', host = '', asked} = here.query;
  const resourceType = Object.hasOwn(OPERATIONS, chosen) ? chosen : 'Topic';
  const operations = OPERATIONS[resourceType].filter(each => each !== 'All');
  const operation = operations.includes(here.query.operation) ? here.query.operation : operations[0];
  const oninput = ({currentTarget}) => amend({...valuesOf(currentTarget), asked: null});
  const onsubmit = event => {
    event.preventDefault();
    amend({...valuesOf(event.currentTarget), asked: true});
  };
  const question = {principal, operation, resourceType, name: resourceType === 'Cluster' ? 'kafka-cluster' : name, host: host.trim() || null};
  return [
    h('section.card', h('form.question', {oninput, onsubmit},
      row(
        field('Principal', input('principal', {required: true, placeholder: 'User:alice', value: principal})),
        field('Resource', select('resourceType', RESOURCE_TYPES, {value: resourceType})),
        resourceType !== 'Cluster' && field('Name', input('name', {required: true, value: name})),
        field('Operation', select('operation', same(operations), {value: operation})),
        field('From address', input('host', {placeholder: 'Any', value: host}))),
      h('button.button.primary', 'Check'))),
    asked && loaded(live('/acls/decision', question), decision),
  ];
}

function decision({allowed, reason, explanation, acls: deciding}) {
  return [
    reason === 'dependsOnAddress'
      ? notice('warning', explanation, 'Give one.')
      : h('p.decision', {role: 'status'}, badge(allowed ? 'Allowed' : 'Denied', allowed ? 'ok' : 'critical'), ' ', explanation),
    deciding.length > 0 && h('section.card', table({columns: ACL_COLUMNS, rows: deciding, key: acl => JSON.stringify(acl)})),
  ];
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
    below: flawOf,
    filters: may('alterClusterSettings') && action('Add quota', () => changeQuotas(), 'primary'),
    nothing: empty('There are no quotas.', 'Every client may go as fast as the brokers can.'),
    columns: [
      column('For', ({entity}) => entity.map((part, index) => [index > 0 && ', ', entityPart(part)]), 'entity'),
      ...QUOTAS.map(({key, label, unit}) => figure(label, ({values}) => (key in values ? UNITS[unit](values[key]) : muted('Not set')))),
      may('alterClusterSettings') &&
        buttons(quota => [action('Change', () => changeQuotas(quota), 'small'), ' ', action('Remove', () => removeQuotas(quota), 'small')]),
    ],
  });
}

function entityPart({type, name}) {
  return name == null ? `each ${ENTITIES[type]}` : [muted(`${ENTITIES[type]} `), h('span.name', name)];
}

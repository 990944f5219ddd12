// The overview's ranked list of what is wrong or at risk, which `klamm doctor` prints too.

import {h} from '../kit/dom.js';
import {icon} from '../kit/icons.js';
import {brokerLink, copyButton, facts, groupLink, topicLink} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {may} from '../kit/session.js';

export function healthSection({health: {level, summary, findings}, topics}) {
  return h('section.health', {class: level, 'aria-label': 'Health'},
    findings.length === 0 && h('div.finding', icon(level), h('p', {role: 'status'}, h('strong', summary))),
    findings.map(findingItem),
    topics === 0 && h('p', 'There are no topics yet.',
      may('createTopic') && h('a', {href: href(['topics'])}, 'Create one'), h('a', {href: href(['connect'])}, 'Connect a client')));
}

/** The key keeps a finding's details open while its figures and its rank change. */
function findingItem(finding, rank, all) {
  const keyOf = each => [each.rule, each.brokerId, each.topic, each.group].join('/');
  const twins = all.slice(0, rank).filter(each => keyOf(each) === keyOf(finding)).length;
  return h('div.finding', {key: `${keyOf(finding)}/${twins}`, class: finding.level},
    icon(finding.level),
    h('div',
      h('p', {role: rank === 0 && 'status'}, rank === 0 ? h('strong', finding.message) : finding.message, links(finding)),
      h('details', h('summary', 'Cause and fix'), explanation(finding))));
}

function explanation({cause, evidence, fix, command}) {
  return facts([
    ['Cause', cause],
    evidence.length > 0 && ['Evidence', evidence.map(line => h('div.wraps', line))],
    ['Fix', fix],
    command && ['Run', [h('code.wraps', command), ' ', copyButton(command)]],
  ]);
}

function links({partitionState, brokerId, topic, group}) {
  if (partitionState) return h('a', {href: href(['partitions'], {state: partitionState})}, 'Show the partitions');
  return [group != null && groupLink(group), topic != null && topicLink(topic), brokerId != null && brokerLink(brokerId)];
}

// How to reach the cluster, as code to paste.

import {h} from '../kit/dom.js';
import {field, input} from '../kit/fields.js';
import {live} from '../kit/live.js';
import {badge, card, copyButton, facts, pageHeader} from '../kit/parts.js';
import {amend, here, hrefWith} from '../kit/route.js';
import {kept} from '../kit/screen.js';
import {loaded, notice} from '../kit/states.js';
import {registryCard} from './subjects.js';

const EVERY_MS = 10_000;

export function connectView() {
  const {topic, mechanism} = here.query;
  const poll = live('/connect', {topic, mechanism}, EVERY_MS);
  // The last answer stays while the next is on its way, so that the page does not flash at each letter.
  const last = kept('connect', () => ({}));
  if (poll.data || poll.problem) last.poll = poll;
  return [
    pageHeader({title: 'Connect'}),
    card(null, h('div.padded', topicField(topic))),
    loaded(last.poll ?? poll, ({listeners}) => listeners.map(listener)),
    registryCard(),
  ];
}

function topicField(topic) {
  const suggested = live('/topics', {search: topic}, EVERY_MS).data?.items ?? [];
  const oninput = ({target}) => amend({topic: target.value.trim() || null});
  return [
    field('Topic', input('topic', {list: 'topic-names', placeholder: 'Pick one, or type its name', value: topic, oninput}),
      'The code writes the record “hello” to it.'),
    h('datalist', {id: 'topic-names'}, suggested.map(({name}) => h('option', {key: name, value: name}))),
  ];
}

function listener({name, securityProtocol, mechanisms, mechanism, bootstrapServers, warnings, snippets}) {
  const chosen = snippets.find(({id}) => id === here.query.client) ?? snippets[0];
  const choices = (label, parameter, current, pairs) => h('nav.segments', {'aria-label': label}, pairs.map(([value, text]) =>
    h('a', {href: hrefWith({[parameter]: value}), 'aria-current': value === current && 'true'}, text)));
  return card(`Listener ${name}`, h('div.stack.padded',
    warnings.map(({cause, mend}) => notice('warning', cause, mend)),
    code(h('h3', 'Bootstrap servers'), bootstrapServers),
    code([
      choices('Client', 'client', chosen.id, snippets.map(({id, title}) => [id, title])),
      mechanisms.length > 1 && choices('Mechanism', 'mechanism', mechanism, mechanisms.map(each => [each, each])),
    ], chosen.code, chosen.placeholders),
    chosen.placeholders.length > 0 && h('div.headers',
      h('h3', 'Replace'),
      facts(chosen.placeholders.map(placeholder => [h('mark.mono', placeholder.name), placeholder.meaning])))),
  h('span', badge(securityProtocol), ' ', mechanism && badge(mechanism)));
}

export function code(heading, text, placeholders = []) {
  const pieces = placeholders.length > 0 ? text.split(new RegExp(`(${placeholders.map(({name}) => name).join('|')})`)) : [text];
  return h('div.payload', h('header', heading, copyButton(text)),
    h('pre', {tabindex: 0}, pieces.map((piece, index) => (index % 2 === 0 ? piece : h('mark', piece)))));
}

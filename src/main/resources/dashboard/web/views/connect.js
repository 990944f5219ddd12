// How to reach the cluster, as code to paste.

import {h} from '../kit/dom.js';
import {live} from '../kit/live.js';
import {badge, card, copyButton, pageHeader, segments} from '../kit/parts.js';
import {here} from '../kit/route.js';
import {loaded, notice} from '../kit/states.js';

const EVERY_MS = 10_000;

export function connectView() {
  return [
    pageHeader({title: 'Connect'}),
    loaded(live('/connect', {topic: here.query.topic}, EVERY_MS), ({listeners}) => listeners.map(listener)),
  ];
}

function listener({name, securityProtocol, bootstrapServers, warnings, snippets}) {
  const chosen = snippets.find(({id}) => id === here.query.client) ?? snippets[0];
  return card(`Listener ${name}`, h('div.stack.padded',
    warnings.map(({cause, mend}) => notice('warning', cause, mend)),
    code(h('h3', 'Bootstrap servers'), bootstrapServers),
    chosen && code(segments('Client', 'client', snippets.map(({id, title}) => [id, title])), chosen.code)),
  badge(securityProtocol));
}

function code(heading, text) {
  return h('div.payload', h('header', heading, copyButton(text)), h('pre', {tabindex: 0}, text));
}

// What surrounds every view: the navigation, the cluster's health, and the news that the broker is gone.

import {dialog} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {setBrokerClock} from '../kit/format.js';
import {icon} from '../kit/icons.js';
import {badge, button, pageHeader, toast, toasts} from '../kit/parts.js';
import {here, href} from '../kit/route.js';
import {followSession, logOut, session} from '../kit/session.js';
import {empty, isCutOff, outdated, pulse} from '../kit/states.js';
import {themeButton} from './theme.js';

const HEALTH = {ok: 'Healthy', warning: 'Needs a look', critical: 'In trouble'};
const NO_HEALTH = {no_answer: ['critical', 'No answer'], forbidden: ['muted', 'Not allowed']};

export function frame(sections, current, view) {
  followSession();
  const cluster = session.views.cluster ? pulse() : {};
  const cutOff = isCutOff();
  if (cluster.data) setBrokerClock(cluster.data.nowMs, cluster.answeredMs);
  return h('div.frame', {class: cutOff && 'cut-off'},
    button('Skip to the content', () => document.querySelector('main').focus(), 'skip'),
    h('aside.sidebar',
      h('a.brand', {href: href([])}, h('img', {src: 'logo.svg', alt: ''}), 'Klamm'),
      h('nav', {'aria-label': 'Main'}, sections.map(section =>
        h('a', {href: href([section.name]), 'aria-current': section === current && 'page'}, icon(section.name), section.label))),
      h('footer', session.views.cluster && health(cluster), about(cluster.data))),
    h('main', {tabindex: -1},
      cutOff && outdated(pulse()),
      h('div.stack', {key: here.segments.slice(0, 2).join('/')}, view)),
    dialog(),
    toasts());
}

function health({data, problem}) {
  const [level, text] = problem
    ? NO_HEALTH[problem.code] ?? ['warning', 'Health unknown']
    : data ? [data.health.level, HEALTH[data.health.level]] : ['muted', 'Connecting'];
  return h('a.pulse', {href: href([]), class: level, title: problem?.message ?? data?.health.summary}, text);
}

function about(cluster) {
  return [
    h('p.muted', session.username && [h('strong', session.username), h('br')], `Served by broker ${session.brokerId}`, cluster && [h('br'), `Version ${cluster.version}`]),
    session.readOnly && badge('Read-only', 'accent', 'Actions are turned off by dashboard.read.only.'),
    h('div.actions',
      themeButton(),
      session.access === 'loggedIn' && button('Log out', () => logOut().then(() => toast(null), problem => toast(problem.message)), 'small')),
  ];
}

export function notFoundView() {
  return [
    pageHeader({title: 'Not found'}),
    empty('There is no such page.', 'Check the address.', h('a.button', {href: href([])}, 'Go to the overview')),
  ];
}

addEventListener('keydown', event => {
  const search = document.querySelector('main input[type=search]');
  if (event.key !== '/' || !search || event.target.closest('input, textarea, select, dialog')) return;
  event.preventDefault();
  search.focus();
  search.select();
});

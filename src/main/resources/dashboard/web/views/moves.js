import {electPreferredLeaders} from '../actions/leaders.js';
import {cancelMoves, changeThrottle, rebalance} from '../actions/moves.js';
import {h} from '../kit/dom.js';
import {ago, byteRate, bytes, count, duration, plural} from '../kit/format.js';
import {live} from '../kit/live.js';
import {action, card, meter, muted, pageHeader} from '../kit/parts.js';
import {may} from '../kit/session.js';
import {empty, loaded, notice} from '../kit/states.js';
import {buttons, listing} from '../kit/table.js';
import {cordonList} from './cordons.js';
import {MOVES} from './move-columns.js';

const TITLES = {running: 'Moving replicas', done: 'The last plan is done', cancelled: 'The last plan was cancelled'};

export function movesView() {
  return [
    pageHeader({title: 'Moves', actions: balanceActions()}),
    loaded(live('/plans/run'), run => (run.state === 'unattended' ? unattended(run) : run.state !== 'none' && progress(run))),
    cordonList(),
    listing({
      ...MOVES,
      columns: [...MOVES.columns, may('runPlan') && buttons(move => action('Take back', () => cancelMoves(move), 'small'))],
      route: '/reassignments',
      noun: 'moves',
      defaultSort: 'partition',
      nothing: empty('No replica is being moved.', 'Rebalance here, drain a broker on its page, or set a topic’s replicas on its page.'),
    }),
  ];
}

export function balanceActions() {
  return [may('alterPlacement') && action('Elect preferred leaders', () => electPreferredLeaders()), may('runPlan') && action('Rebalance', rebalance, 'primary')];
}

function controls(run, throttleLabel) {
  return may('runPlan') && h('div.actions',
    action(throttleLabel, () => changeThrottle(run), 'small'),
    action('Take all back', () => cancelMoves(), 'small danger'));
}

function unattended(run) {
  return card('Moves are under way',
    h('p.padded.muted', 'They belong to no plan: Kafka’s tool started them, or the controller is adding replicas. '
      + 'Follow them as a plan to see their progress, throttle them, and have their leaders elected.'),
    controls(run, 'Follow as a plan'));
}

function progress(run) {
  const {state, fraction, remainingSeconds, bytesPerSecond, diverted, movesDiverted, warning} = run;
  const running = state === 'running';
  const throttle = bytesPerSecond ? `throttled to ${byteRate(bytesPerSecond)}` : bytesPerSecond === 0 && 'not throttled';
  return card(state === 'done' && movesDiverted > 0 ? 'The last plan is partly done' : TITLES[state], h('div.stack.padded.run',
    h('p',
      h('strong', `${Math.floor(100 * fraction)}%`),
      running && (remainingSeconds == null ? !warning && 'Measuring the pace' : `About ${duration(Math.max(1, remainingSeconds))} left`)),
    meter(fraction, 'Progress of the moves', (state === 'cancelled' || (!running && movesDiverted > 0)) && 'warning'),
    muted([
      `${count(run.movesDone)} of ${plural(run.moves, 'move')}`,
      movesDiverted > 0 && `${count(movesDiverted)} taken back`,
      `${bytes(run.bytesCopied)} of ${bytes(run.bytes)}`,
      `started ${ago(run.startedMs)}`,
      running && throttle,
    ].filter(Boolean).join(' · ')),
    warning && notice('warning', warning),
    state !== 'cancelled' && diverted.length > 0 && notice('warning', `${plural(movesDiverted, 'move')} did not end as planned.`,
      `They were cancelled or overruled, or their topics deleted. The first is ${diverted[0].topic}-${diverted[0].partition}.`)),
  running && controls(run, 'Change the throttle'));
}

// The table of views, and the start.

import {here} from './kit/route.js';
import {mount} from './kit/screen.js';
import {loadSession, may, session} from './kit/session.js';
import {brokerView} from './views/broker.js';
import {brokersView} from './views/brokers.js';
import {connectView} from './views/connect.js';
import {frame, notFoundView} from './views/frame.js';
import {groupView} from './views/group.js';
import {groupsView} from './views/groups.js';
import {loginView} from './views/login.js';
import {mirrorView} from './views/mirror.js';
import {mirrorsView} from './views/mirrors.js';
import {movesView} from './views/moves.js';
import {overviewView} from './views/overview.js';
import {partitionsView} from './views/partitions.js';
import {securityView} from './views/security.js';
import {clusterSettingsView} from './views/settings.js';
import {subjectOrSchemaView} from './views/subject.js';
import {subjectsView} from './views/subjects.js';
import {instanceView, instancesView} from './views/telemetry.js';
import {timelineView} from './views/timeline.js';
import {topicView} from './views/topic.js';
import {topicsView} from './views/topics.js';
import {transactionsView} from './views/transactions.js';
import {zooKeeperView} from './views/zookeeper.js';

// `all` is at #/name, and `one` at #/name/id. A section is offered if the session has any view or access that it `needs`.
const SECTIONS = [
  {name: 'overview', label: 'Overview', all: overviewView, needs: ['cluster']},
  {name: 'brokers', label: 'Brokers', all: brokersView, one: brokerView, needs: ['cluster']},
  {name: 'topics', label: 'Topics', all: topicsView, one: topicView},
  {name: 'partitions', label: 'Partitions', all: partitionsView},
  {name: 'schemas', label: 'Schemas', all: subjectsView, one: subjectOrSchemaView},
  {name: 'groups', label: 'Groups', all: groupsView, one: groupView},
  {name: 'clients', label: 'Clients', all: instancesView, one: instanceView, needs: ['describeClients']},
  {name: 'transactions', label: 'Transactions', all: transactionsView},
  {name: 'moves', label: 'Moves', all: movesView, needs: ['moves']},
  {name: 'mirrors', label: 'Mirrors', all: mirrorsView, one: mirrorView, needs: ['cluster']},
  {name: 'timeline', label: 'Timeline', all: timelineView, needs: ['cluster']},
  {name: 'settings', label: 'Settings', all: clusterSettingsView, needs: ['clusterSettings']},
  {name: 'security', label: 'Security', all: securityView, one: securityView, needs: ['cluster', 'clusterSettings']},
  {name: 'zookeeper', label: 'ZooKeeper', all: zooKeeperView, one: zooKeeperView, needs: ['zooKeeper']},
  {name: 'connect', label: 'Connect', all: connectView},
];

function page() {
  if (session.access !== 'open' && session.access !== 'loggedIn') return loginView();
  const offered = SECTIONS.filter(({needs}) => !needs || needs.some(need => session.views[need] || may(need)));
  const [name = offered[0].name, id] = here.segments;
  const section = SECTIONS.find(each => each.name === name);
  const view = (id === undefined ? section?.all : section?.one) ?? notFoundView;
  return frame(offered, section, view(id));
}

mount(document.getElementById('app'), page);
loadSession();

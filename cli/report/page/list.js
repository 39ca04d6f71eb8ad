// The filters, and the table of sites by devices. Rows are made only as they come into view.
/* global data, byId, make, counted, state, address, pathNode */
/* exported badges, matchingSites, showList, returnToRow */

const ROWS_AT_ONCE = 60;
const MOST_WIDE_COLUMNS = 6;
const ANY = 'any';
const narrow = matchMedia('(max-width: 700px)');

const KINDS = {
    fired: ['Fired', site => site.fired.length > 0],
    new: ['New since the baseline', site => site.change === 'new'],
    spread: ['Known, but new on a device', site => site.hasSpread],
    gone: ['No longer fires', site => site.change === 'no longer fires'],
    never: ['Never ran', site => site.neverRan],
    missed: ['Ran on only some devices', site => site.missedSomewhere && !site.neverRan],
};
// Each outcome in a wide column and in a narrow one.
const OUTCOMES = {
    quiet: ['quiet', '\u00b7'],
    never: ['never ran', '\u2205'],
    inconclusive: ['inconclusive', '?'],
    unwatched: ['not watched', '\u00d7'],
    absent: ['absent', ''],
};

function searchText(site) {
    const parts = [site.id, site.function, site.brief, site.change, site.neverRan && 'never ran',
        ...site.fired.map(device => device.label)];
    for (const example of site.examples) {
        parts.push(example.text);
        for (const [invocation, stack, ...values] of example.samples)
            parts.push(invocation, stack, ...values.map(([name, text]) => `${name} = ${text}`));
    }
    return parts.filter(Boolean).join(' ').toLowerCase();
}

function sitesWithWords(query) {
    const words = (query ?? '').toLowerCase().split(/\s+/).filter(Boolean);
    return data.sites.filter(site => words.every(word => (site.text ??= searchText(site)).includes(word)));
}

function passes(site, {show, device, vendor}) {
    return (!Object.hasOwn(KINDS, show) || KINDS[show][1](site)) &&
        (!device || (device === ANY ? site.onlyDevice !== null : site.onlyDevice === device)) &&
        (!vendor || site.onlyVendor === vendor);
}

function matchingSites(now) {
    return sitesWithWords(now.q).filter(site => passes(site, now));
}

function badges(site) {
    const words = [site.change !== 'known' && site.change, site.hasSpread && 'new on a device', site.neverRan && 'never ran'];
    return words.filter(Boolean).map(word => make('mark', {class: word === 'no longer fires' && 'good'}, word));
}

// A chip is a link that sets one key, or takes it out again. A device and a vendor exclude each other.
const chips = [];
const choice = (key, value) => key === 'show' ? {show: value} : {device: '', vendor: '', [key]: value};
const total = (key, value) => data.sites.filter(site => passes(site, {[key]: value})).length;

function addChips(title, key, entries) {
    const nodes = entries.map(([value, label]) => {
        const count = make('b');
        const node = make('a', {class: 'chip', title: key === 'device' && value !== ANY && value}, make('span', null, label), count);
        chips.push({key, value, node, count});
        return node;
    });
    byId('chips').append(make('div', {role: 'group', 'aria-label': title}, make('span', null, title), make('div', null, nodes)));
}

function makeChips() {
    const kinds = Object.keys(KINDS).filter(
        name => name === 'fired' || (name === 'new' && data.hasBaseline) || total('show', name));
    addChips('Show', 'show', [['', 'All'], ...kinds.map(name => [name, KINDS[name][0]])]);
    const vendors = [...new Set(data.devices.map(device => device.vendor))].sort();
    if (vendors.length > 1)
        addChips('Only on vendor', 'vendor', vendors.map(vendor => [vendor, vendor]));
    // Of many devices, those with the most sites of their own come first.
    const devices = data.devices.map(device => [device.label, device.title, total('device', device.label)])
        .filter(([, , count]) => count || data.devices.length <= MOST_WIDE_COLUMNS).sort((a, b) => b[2] - a[2]);
    if (data.devices.length > 1)
        addChips('Only on device', 'device', [[ANY, 'Any one'], ...devices]);
}

function updateChips(now, sites) {
    for (const {key, value, node, count} of chips) {
        const isOn = (now[key] ?? '') === value;
        const then = {...now, ...choice(key, value)};
        const matches = sites.filter(site => passes(site, then)).length;
        node.href = address(isOn ? {[key]: ''} : choice(key, value));
        node.setAttribute('aria-current', isOn);
        node.classList.toggle('empty', !matches);
        node.hidden = !matches && !isOn && key === 'device' && value !== ANY && data.devices.length > MOST_WIDE_COLUMNS;
        count.textContent = matches;
    }
}

function headOf(columns, isDense) {
    const vendors = make('tr', null, make('th', {rowspan: 2, scope: 'col', class: 'corner'}, 'Site'));
    const names = make('tr');
    for (const [i, device] of columns.entries()) {
        // The chips lead to the same places, so the keyboard may pass these by.
        const link = (key, value, ...children) => make('a', {href: address(choice(key, value)), tabindex: -1}, children);
        if (device.vendor === columns[i - 1]?.vendor)
            vendors.lastChild.colSpan++;
        else
            vendors.append(make('th', {title: `Show what fired only on ${device.vendor}`}, link('vendor', device.vendor, device.vendor)));
        const broken = device.broken > 0 && `${device.broken} of ${counted(device.runs, 'run')} broken`;
        const title = [`Show what fired only on ${device.label}`, broken].filter(Boolean).join('\n');
        names.append(make('th', {scope: 'col', title, class: isDense && broken && 'broken'},
            link('device', device.label, isDense ? `${broken ? '! ' : ''}${device.name.replace(`${device.vendor} `, '')}` : device.name,
                isDense && device.tag && make('small', null, device.tag)),
            isDense ? [] : [make('small', null, device.driver), broken && make('small', {class: 'broken'}, broken)]));
    }
    return [make('colgroup', null, make('col'), columns.map(() => make('col', {class: 'device'}))), make('thead', null, vendors, names)];
}

const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 0});

function cellOf(cell, device, isDense) {
    const node = make('td', {class: cell.outcome + (cell.isNew ? ' new' : ''), title: `${device.label}: ${cell.text}`});
    if (cell.outcome !== 'fired')
        node.append(OUTCOMES[cell.outcome][Number(isDense)]);
    else
        node.append((isDense ? compact.format(cell.hits) : cell.hits) + cell.signs, cell.isNew && !isDense ? make('mark', null, 'new') : '');
    return node;
}

const table = {key: null, sites: [], columns: [], isDense: false, body: null};

// Among many columns, those that fired may be out of view.
function whereOf(site) {
    const [first] = site.fired;
    const text = site.onlyDevice ? `only ${first.name}` : site.onlyVendor ? `only ${first.vendor}` : counted(site.fired.length, 'device');
    return first && make('small', {class: 'where', title: site.onlyDevice ?? text}, text);
}

function rowOf(site) {
    const link = make('a', {href: address({site: site.id})}, pathNode(site.place));
    const what = [site.kind, site.brief ?? (site.function && `in ${site.function}()`)].filter(Boolean).join(': ');
    return make('tr', null,
        make('th', {scope: 'row'}, make('div', null, link, badges(site)), make('div', null, make('code', {title: what}, what), table.isDense && whereOf(site))),
        table.columns.map(device => cellOf(site.cells[device.index], device, table.isDense)));
}

function addRows(least = 0) {
    const have = table.body.rows.length;
    for (const site of table.sites.slice(have, Math.max(least, have + ROWS_AT_ONCE)))
        table.body.append(rowOf(site));
    byId('more').hidden = table.body.rows.length === table.sites.length;
}

function showLegend() {
    const present = new Set(data.states.slice(1).map(each => each.outcome));
    if (data.sites.some(site => site.cells.includes(data.states[0])))
        present.add('absent');
    const item = (className, sign, words) => make('span', null, make('i', {class: className}, sign), words);
    const notes = [];
    const items = [item('fired', '3', 'hits')];
    if (data.states.some(each => each.isNew))
        items.push(item('fired new', '3', 'new on this device'));
    for (const [sign, words] of [['+', 'at least'], ['*', 'a vertex may count twice']])
        if (data.states.some(each => each.signs?.includes(sign)))
            notes.push(item('fired', sign, words));
    items.push(...Object.entries(OUTCOMES).filter(([name]) => present.has(name)).map(([name, [words, sign]]) => item(name, sign, words)));
    byId('legend').replaceChildren(...table.isDense ? items : [], ...notes);
}

function showList(now) {
    const key = JSON.stringify([now.q, now.show, now.device, now.vendor, narrow.matches]);
    if (key === table.key)
        return;
    const sites = sitesWithWords(now.q);
    // The chosen columns come first, so that they are in view.
    const rank = device => 2 * (device.label === now.device) + (device.vendor === now.vendor);
    Object.assign(table, {
        key,
        sites: sites.filter(site => passes(site, now)),
        columns: [...data.devices].sort((a, b) => rank(b) - rank(a) || a.vendor.localeCompare(b.vendor)),
        isDense: narrow.matches || data.devices.length > MOST_WIDE_COLUMNS,
        body: make('tbody'),
    });
    updateChips(now, sites);
    byId('filter').value = now.q ?? '';
    byId('shown').textContent = `${table.sites.length} of ${counted(data.sites.length, 'site')}`;
    byId('clear').hidden = !(now.q || now.show || now.device || now.vendor);
    byId('none').hidden = table.sites.length > 0;
    const node = byId('matrix');
    node.className = table.isDense ? 'dense' : '';
    node.style.setProperty('--devices', table.columns.length);
    node.replaceChildren(...headOf(table.columns, table.isDense), table.body);
    node.parentNode.scrollTo(0, 0);
    addRows();
    showLegend();
}

function focusRow(index) {
    if (index >= table.body.rows.length)
        addRows(index + 1);
    table.body.rows[index]?.querySelector('a').focus();
}

function returnToRow(id) {
    const index = table.sites.findIndex(site => site.id === id);
    if (index >= 0)
        focusRow(index);
}

makeChips();
byId('more').onclick = () => focusRow(table.body.rows.length);
new IntersectionObserver(entries => entries.at(-1).isIntersecting && addRows(),
    {root: byId('matrix').parentNode, rootMargin: '400px'}).observe(byId('more'));
narrow.onchange = () => byId('sites').hidden || showList(state());
// Back leaves the whole search, and not its last letter.
byId('filter').oninput = event => {
    history.replaceState(null, '', address({q: event.target.value}));
    showList(state());
};
byId('sites').onkeydown = event => {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey)
        return;
    event.preventDefault();
    const index = (event.target.closest('tbody tr')?.sectionRowIndex ?? -1) + step;
    if (index < 0)
        byId('filter').focus();
    else
        focusRow(index);
};

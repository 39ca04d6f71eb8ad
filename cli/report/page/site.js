// One site: its source, where its samples lie, their values, and what each device did.
/* global data, byId, make, counted, address, codeLine, dot, badges, matchingSites, samplesTable, fileOfSite */
/* exported showSite */

const CONTEXT_LINES = 3;

// A site that never fired has no excerpt, but coverage may have its whole file.
function linesAround(site, file) {
    const {first, lines} = site.statement;
    if (site.excerpt.lines.length)
        return site.excerpt;
    if (!file?.text.lines.length)
        return site.statement;
    const start = Math.max(1, (first || site.line) - CONTEXT_LINES);
    return {first: start, lines: file.text.lines.slice(start - 1, Math.max(site.line, first + lines.length - 1) + CONTEXT_LINES)};
}

function sourceOf(site, file) {
    const {first, lines} = linesAround(site, file);
    if (!lines.length)
        return make('p', {class: 'hint'}, 'The logs have no source text for this site.');
    const own = site.statement;
    return make('div', {class: 'source', tabindex: 0, role: 'region', 'aria-label': 'Source'}, lines.map((text, i) => {
        const number = first && first + i;
        const isOwn = number > 0 && (number === site.line || (number >= own.first && number < own.first + own.lines.length));
        return codeLine(number, text, isOwn && 'here', isOwn && '\u25b8');
    }));
}

function drawn(tag, attributes, ...children) {
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes))
        node.setAttribute(name, value);
    node.append(...children);
    return node;
}

// The log does not have the framebuffer's size, so the plot runs from the origin past the farthest sample.
function plotOf(site, colorOf) {
    const points = [];
    for (let i = 0; i < site.points.length; i += 3)
        points.push(site.points.slice(i, i + 3));
    const extent = axis => Math.max(...points.map(point => point[axis]));
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(Math.max(extent(0), extent(1)) + 1)) - 3);
    const [right, bottom] = [0, 1].map(axis => step * (Math.floor(extent(axis) / step) + 1));
    const width = Math.max(right, bottom, 8);
    const height = Math.max(bottom, width / 4);
    const circles = points.map(([cx, cy, device]) => drawn('circle', {cx, cy, r: width / 60, class: dot(colorOf(device)).className},
        drawn('title', {}, `(${cx}, ${cy}) on ${data.devices[device].label}`)));
    return make('figure', null,
        drawn('svg', {role: 'img', 'aria-label': 'Where the samples lie', viewBox: `0 0 ${width} ${height}`}, ...circles),
        make('figcaption', null, `${counted(points.length, 'sample')}, in pixels from (0,\u00a00) at the top left to (${width},\u00a0${height})`));
}

function devicesOf(site, colorOf) {
    const items = site.fired.map(device => {
        const example = site.examples.find(each => each.device === device.index);
        return make('li', {class: 'fired'}, colorOf && dot(colorOf(device.index)), make('b', null, device.label),
            `: ${site.cells[device.index].text}`,
            example ? make('pre', null, example.text) : make('small', null, 'Its samples are only in its logs.'));
    });
    for (const outcome of ['never', 'unwatched', 'inconclusive', 'quiet', 'absent'])
        for (const cell of new Set(site.cells.filter(each => each.outcome === outcome)))
            items.push(make('li', {class: outcome}, make('b', null, cell.text),
                make('small', null, data.devices.filter(device => site.cells[device.index] === cell).map(device => device.title).join(' \u00b7 '))));
    return make('ul', {class: 'devices'}, items);
}

function showSite(now) {
    const site = data.sites.find(each => each.id === now.site);
    const sites = matchingSites(now);
    const index = sites.indexOf(site);
    const neighbour = (step, rel, label) => index >= 0 && sites[index + step] && make('a', {rel, href: address({site: sites[index + step].id})}, label);
    const links = make('p', {class: 'links'}, make('a', {rel: 'up', href: address({site: ''})}, '\u2190 Sites'),
        index >= 0 && make('span', null, `${index + 1} of ${sites.length}`), neighbour(-1, 'prev', 'Previous'), neighbour(1, 'next', 'Next'));
    if (!site) {
        byId('site').replaceChildren(links, make('h2', {tabindex: -1}, `This report has no site ${now.site}`));
        return;
    }
    const colorOf = site.points.length ? device => site.fired.indexOf(data.devices[device]) : null;
    const file = fileOfSite(site);
    const facts = [site.headline, site.builds > 1 && `in ${site.builds} shaders or builds`].filter(Boolean).join('; ');
    byId('site').replaceChildren(links,
        make('h2', {tabindex: -1}, site.place, badges(site)),
        make('p', null, `${facts}. `,
            file && make('a', {href: address({view: 'coverage', site: '', file: file.name, line: site.line})}, 'Coverage of this file')),
        site.message ? make('p', {class: 'message'}, site.message) : '',
        make('div', {class: 'overview'}, sourceOf(site, file), colorOf && plotOf(site, colorOf)),
        ...samplesTable(site, colorOf),
        make('h3', null, 'Devices'), devicesOf(site, colorOf));
}

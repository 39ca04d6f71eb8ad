// What all views share: the report's data, the state in the address, and a way to make elements.
// Text from logs only ever becomes a text node or an attribute's value.
'use strict';
/* exported data, byId, make, counted, state, address, pathNode, codeLine, dot */

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

function make(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes ?? {}))
        if (value || value === 0)
            node.setAttribute(name, value);
    for (const child of children.flat())
        if (child)
            node.append(child);
    return node;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// The present address with some changes. An empty value takes its key out.
function address(changes) {
    const entries = Object.entries({...state(), ...changes}).filter(([, value]) => value);
    return `#${new URLSearchParams(entries)}`;
}

// Where room is short, the folders give way from the left.
function pathNode(path) {
    const start = path.lastIndexOf('/') + 1;
    return make('span', {class: 'path', title: path},
        start > 0 && make('span', {class: 'folders'}, make('bdi', null, path.slice(0, start))),
        make('span', {class: 'name'}, path.slice(start)));
}

// `sign` says in letters what the class says in color.
function codeLine(number, text, className, sign) {
    return make('div', {class: className},
        make('span', {class: 'number'}, number ? String(number) : ''),
        make('span', {class: 'sign'}, sign), make('code', null, text));
}

const COLORS = 8;
const dot = color => make('span', {class: `dot d${color % COLORS}`, 'aria-hidden': 'true'}, '\u25cf');

// PCI ids, and those that Khronos gives out.
const VENDORS = {
    0x1002: 'AMD', 0x1010: 'Imagination', 0x106b: 'Apple', 0x10de: 'NVIDIA', 0x13b5: 'Arm',
    0x1414: 'Microsoft', 0x144d: 'Samsung', 0x14e4: 'Broadcom', 0x19e5: 'Huawei', 0x1ae0: 'Google',
    0x5143: 'Qualcomm', 0x8086: 'Intel', 0x10001: 'Vivante', 0x10005: 'Mesa',
};

// What tells it from the same GPU with other drivers. It goes first, as long names lose their ends.
function tagOf(device) {
    const words = each => each.label.slice(each.name.length).match(/[^\s,]+/g) ?? [];
    const others = data.devices.filter(other => other !== device && other.name === device.name);
    const taken = new Set(others.flatMap(words));
    return others.length ? words(device).find(word => !taken.has(word)) ?? words(device).join(' ') : '';
}

for (const [index, device] of data.devices.entries()) {
    device.index = index;
    device.vendor = VENDORS[device.vendorId] ??
        (device.vendorId ? `0x${device.vendorId.toString(16)}` : 'unknown');
    device.tag = tagOf(device);
    device.title = device.tag ? `[${device.tag}] ${device.name}` : device.name;
}

for (const site of data.sites) {
    site.cells = site.cells.map(number => data.states[number]);
    const newFirst = (a, b) => site.cells[b].isNew - site.cells[a].isNew;
    site.fired = data.devices.filter(device => site.cells[device.index].outcome === 'fired')
        .sort((a, b) => newFirst(a.index, b.index));
    site.examples.sort((a, b) => newFirst(a.device, b.device));
    site.onlyDevice = site.fired.length === 1 ? site.fired[0].label : null;
    site.onlyVendor = site.fired.every(device => device.vendor === site.fired[0].vendor) ?
        site.fired[0]?.vendor : null;
    site.hasSpread = site.cells.some(cell => cell.isNew);
    site.missedSomewhere = site.cells.some(cell => cell.outcome === 'never');
}

// A site's samples as a table: a row for each invocation, and a column for each variable.
/* global data, make, dot */
/* exported samplesTable */

// The even items are numbers and names, and the odd ones what stands between them.
const split = text => text.split(/([\s,=()[\]{}]+)/);

// Null if no item is more common than all others.
function usual(items) {
    const counts = new Map();
    for (const item of items)
        counts.set(item, (counts.get(item) ?? 0) + 1);
    const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
    return first[1] === second?.[1] ? null : first[0];
}

// Gives a value its nodes, with a mark on each part that is not the column's usual one.
function marker(texts) {
    const parts = texts.map(split);
    const areAlike = parts.every(each => each.length === parts[0].length);
    const usualParts = areAlike ? parts[0].map((_, i) => usual(parts.map(each => each[i]))) : [usual(texts)];
    return text => (areAlike ? split(text) : [text]).map(
        (part, i) => part === usualParts[i] ? part : make('em', {title: 'Differs between invocations'}, part));
}

function columnsOf(rows) {
    const columns = new Map();
    for (const [index, row] of rows.entries()) {
        // An inner variable can hide an outer one of its name.
        const seen = new Map();
        for (const [name, text, scope] of row.values) {
            const id = JSON.stringify([name, scope]);
            seen.set(id, (seen.get(id) ?? 0) + 1);
            const key = id + seen.get(id);
            if (!columns.has(key))
                columns.set(key, {name, scope, texts: rows.map(() => null)});
            columns.get(key).texts[index] = text;
        }
    }
    for (const column of columns.values()) {
        const texts = column.texts.filter(text => text !== null);
        column.differs = new Set(texts).size > 1;
        column.mark = marker(texts);
    }
    return [...columns.values()].sort((a, b) => b.differs - a.differs);
}

// A doubt about values belongs beside them, and not only under their device.
function notesOf(site) {
    const devices = new Map();
    for (const example of site.examples)
        for (const [, note] of example.text.matchAll(/\n {2}note: ([^\n]*)/g))
            devices.set(note, [...devices.get(note) ?? [], data.devices[example.device].title]);
    return [...devices].map(([note, names]) => make('p', {class: 'note'},
        `Note${names.length < site.examples.length ? ` for ${names.join(' and ')}` : ''}: ${note}.`));
}

// `colorOf` gives a device its color in the plot, or is null.
function samplesTable(site, colorOf) {
    const rows = site.examples.flatMap(example => example.samples.map(
        ([invocation, stack, ...values]) => ({device: data.devices[example.device], invocation, stack, values})));
    if (!rows.length)
        return [];
    const hasOneStack = rows.every(row => row.stack === rows[0].stack);
    if (!hasOneStack)
        for (const row of rows)
            row.values.unshift(['call stack', row.stack]);
    const columns = columnsOf(rows);
    const head = make('tr', null, make('th', {scope: 'col'}, 'Invocation'), columns.map(
        column => make('th', {scope: 'col', class: column.differs && 'differs'},
            make('code', null, column.name), column.differs && ' \u2260', column.scope && make('small', null, column.scope))));
    const body = rows.map((row, i) => make('tr', {class: row.device !== rows[i - 1]?.device && 'first'},
        make('th', {scope: 'row'}, make('code', null, row.invocation),
            site.cells[row.device.index].isNew && make('mark', null, 'new on this device'),
            make('small', {title: row.device.label}, colorOf && dot(colorOf(row.device.index)), row.device.title)),
        columns.map(({texts, mark}) => texts[i] === null ?
            make('td', {class: 'absent'}, 'not recorded') : make('td', null, make('code', null, mark(texts[i]))))));
    return [
        make('h3', null, 'Samples'),
        ...notesOf(site),
        hasOneStack && rows[0].stack && make('p', {class: 'stack'}, `In ${rows[0].stack}.`),
        columns.some(column => column.differs) && make('p', {class: 'hint'},
            'Variables that differ (\u2260) come first. A ', make('em', null, 'boxed'), ' value is not the most common one of its column.'),
        make('div', {class: 'scroll', tabindex: 0, role: 'region', 'aria-label': 'Samples'},
            make('table', {class: 'samples'}, make('thead', null, head), make('tbody', null, body))),
    ].filter(Boolean);
}

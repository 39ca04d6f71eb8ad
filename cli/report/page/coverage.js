// Coverage: the totals of each file, and one file's source.
/* global data, byId, make, address, pathNode, codeLine */
/* exported fileOfSite, showCoverage, returnToFile */

// Of files with one name, only the one that has the site's line.
function fileOfSite(site) {
    const own = site.statement.lines[site.line - site.statement.first]?.trim();
    const files = data.files.filter(file => file.file === site.file &&
        (own === undefined || !file.text.lines.length || file.text.lines[site.line - 1]?.trim() === own));
    return files.length === 1 ? files[0] : null;
}

function share(part, whole) {
    if (!whole)
        return make('td', {class: 'absent'}, 'none');
    // Rounded down, so that only all is 100%.
    return make('td', null, make('meter', {value: part, max: whole}), `${Math.floor(100 * part / whole)}% `, make('small', null, `${part} of ${whole}`));
}

function totalsTable() {
    const missed = data.sites.filter(site => site.neverRan).map(fileOfSite);
    const rows = data.files.map(file => {
        const [reached, taken, ways] = [1, 2, 3].map(i => file.lines.reduce((sum, line) => sum + line[i], 0));
        const asserts = missed.filter(each => each === file).length;
        return make('tr', null, make('th', {scope: 'row'}, make('a', {href: address({file: file.name})}, pathNode(file.name))),
            share(reached, file.lines.length), share(taken, ways), make('td', {class: asserts && 'never'}, String(asserts)));
    });
    const head = ['File', 'Lines', 'Branches', 'Asserts that never ran'].map(name => make('th', {scope: 'col'}, name));
    return make('div', {class: 'scroll'}, make('table', {class: 'totals'}, make('thead', null, make('tr', null, head)), make('tbody', null, rows)));
}

function coveredLine(number, text, marks) {
    const [, isReached, taken, ways] = marks ?? [];
    if (!marks)
        return codeLine(number, text);
    if (!isReached)
        return codeLine(number, text, 'missed', '\u2717');
    return taken < ways ? codeLine(number, text, 'partly', `${taken}/${ways}`) : codeLine(number, text, 'reached', '\u2713');
}

function fileView(file, chosen) {
    const marks = new Map(file.lines.map(line => [line[0], line]));
    const numbers = [...new Set([...file.text.lines.map((_, i) => i + 1), ...marks.keys()])];
    const lines = numbers.map(number => coveredLine(number, file.text.lines[number - 1] ?? '', marks.get(number)));
    lines[numbers.indexOf(chosen)]?.classList.add('chosen');
    return [
        make('p', {class: 'links'}, make('a', {rel: 'up', href: address({file: '', line: ''})}, '\u2190 Files')),
        make('h2', {tabindex: -1}, file.name),
        make('p', {class: 'hint'}, '\u2713 was reached on some device, \u2717 on none, and 1/2 took one of its two ways.',
            !file.text.lines.length && ' The logs do not have the text of this file.',
            file.isFromDisk && ' The text is from the file on disk, which may have changed since it was compiled.'),
        make('div', {class: 'source covered', tabindex: 0, role: 'region', 'aria-label': 'Source'}, lines),
    ];
}

function showCoverage(now) {
    const file = data.files.find(each => each.name === now.file);
    byId('summary').hidden = Boolean(file);
    byId('files').replaceChildren(...file ? fileView(file, Number(now.line)) : data.files.length ? [totalsTable()] : []);
}

function returnToFile(name) {
    byId('files').querySelectorAll('tbody a')[data.files.findIndex(file => file.name === name)]?.focus();
}

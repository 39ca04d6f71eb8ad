// The HTML report in Chromium, used with a mouse and a keyboard. EDITOR_TEST chooses some cases by
// name, and PICTURES names a folder for screenshots.
/* global document, innerWidth, getComputedStyle */
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {after, before, test} = require('node:test');
const {pathToFileURL} = require('node:url');
const {chromium} = require('playwright-core');

const {BUILD, DRIVERS, PICTURES, PYTHON} = process.env;
const PHONE = {width: 375, height: 740};
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'report-'));
const run = (program, args, env) => execFileSync(program, args, {cwd: folder, env, encoding: 'utf8'});
const python = (...args) => run(PYTHON, ['-B', ...args], {BUILD, PYTHONPATH: path.join(__dirname, '../cli/report'), PYTHONUTF8: '1'});
let browser, page, problems;

function report(name, ...args) {
    run(path.join(BUILD, 'bin/shaderbreak'), ['report', '--format=html', '-o', `${name}.html`, ...args]);
    return pathToFileURL(path.join(folder, `${name}.html`)).href;
}

function runFarm(logs, ...args) {
    fs.mkdirSync(path.join(folder, logs));
    for (const [i, driver] of DRIVERS.split(':').entries())
        run(path.join(BUILD, 'bin/report-subject'), args, {
            XDG_DATA_DIRS: path.join(BUILD, 'tests/layers/new/share'), VK_DRIVER_FILES: driver, VK_SHADERBREAK_ENABLE: '1',
            VK_SHADERBREAK_STDERR: 'never', VK_SHADERBREAK_LOG: `${logs}/${i}.jsonl`, VK_SHADERBREAK_COVERAGE: 'true',
        });
}

const once = (make, made) => () => made ??= make();
const realFarm = once(() => {
    runFarm('yesterday', 'before');
    runFarm('tonight');
    return report('real', '--baseline', 'yesterday', 'tonight');
});
const bigFarm = once(() => {
    python('-m', 'big_farm', 'big', '200');
    return report('big', '--baseline', 'big/old', 'big/new');
});

// `events` is Python, with the functions of events.py.
function written(name, events, ...args) {
    python('-c', `from events import *; from support import *; open("${name}", "w", errors="surrogateescape").write(${events})`);
    return report(name, ...args, name);
}

async function open(address, viewport = {width: 1280, height: 800}, colorScheme = 'light') {
    await page.setViewportSize(viewport);
    await page.emulateMedia({colorScheme});
    await page.goto('about:blank');
    await page.goto(address);
}

const find = (selector, hasText) => page.locator(selector, {hasText}).filter({visible: true});
const see = (selector, text) => find(selector, text).first().waitFor();
const texts = selector => find(selector).evaluateAll(nodes => nodes.map(node => node.textContent.trim()));
const rows = selector => find(`${selector} tr`).evaluateAll(nodes => nodes.map(row => [...row.cells].map(cell => cell.textContent)));
const box = selector => find(selector).first().boundingBox();
const press = key => page.keyboard.press(key);
const picture = name => PICTURES && page.screenshot({path: path.join(PICTURES, `${name}.png`)});
const fitsWindow = async () => assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

// It waits, since a click changes the address at once and the page a moment later.
async function listed(count) {
    await see('#shown', new RegExp(`^${count} of`));
    return texts('#matrix .name');
}

before(async () => {
    browser = await chromium.launch({
        executablePath: execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'}).trim(),
        args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND'],
    });
    page = await browser.newPage({offline: true});
    page.setDefaultTimeout(60000);
    page.on('pageerror', error => problems.push(error));
    page.on('console', message => problems.push(message.text()));
    page.on('request', request => request.isNavigationRequest() || problems.push(request.url()));
});
after(async () => {
    await browser?.close();
    fs.rmSync(folder, {recursive: true});
});

function check(name, body) {
    if (name.includes(process.env.EDITOR_TEST ?? ''))
        test(name, async () => {
            problems = [];
            await body();
            assert.deepEqual(problems, []);
        });
}

check('a new fault on one of three drivers is two clicks away', async () => {
    for (const chip of ['New since the baseline', 'SwiftShader', 'Google']) {
        await open(realFarm());
        await find('.chip', chip).click();
        assert.deepEqual(await listed(1), ['farm.frag:13']);
        await find('#matrix tbody th').click();
        await see('#site h2', 'farm.frag:13new');
    }
    await see('#site p', /hit 4 times only on SwiftShader.*quiet on 2/);
    assert.deepEqual(await texts('.source .here code'), ['DebugAssert(light >= 0.0 &&', 'light <= 1.0);']);
    assert.deepEqual(await texts('.source .number'), ['9', '10', '11', '12', '13', '14', '15', '16']);
    const [head, ...samples] = await rows('.samples');
    assert.deepEqual(samples.map(row => row[head.indexOf('light')]), Array(4).fill('-0.5'));
    assert.deepEqual(samples.map(row => row[head.indexOf('pixel \u2260')]).sort(), ['[11, 2]', '[5, 14]', '[7, 10]', '[9, 6]']);
    assert.deepEqual((await texts('circle')).map(text => text.split(' on ')[0]).sort(), ['(11.5, 2.5)', '(5.5, 14.5)', '(7.5, 10.5)', '(9.5, 6.5)']);
    await picture('site');
});

check('the table has each site on each driver', async () => {
    await open(realFarm());
    await picture('list');
    assert.deepEqual((await rows('#matrix tbody')).map(row => row.slice(1)), [
        ['4', 'quiet', 'quiet'], ['1', '1', '1'], Array(3).fill('never ran'), Array(3).fill('quiet')]);
    await find('.chip', 'Mesa').click();
    assert.deepEqual(await listed(0), []);
    await see('#none');
    await find('#clear').click();
    await find('#filter').fill('LIGHT = -0.5');
    assert.deepEqual(await listed(1), ['farm.frag:13']);
});

check('a narrow window stacks the source and the plot', async () => {
    const site = `${realFarm()}#site=farm.frag:13`;
    await open(site);
    assert.equal((await box('.source')).y, (await box('figure')).y);
    await open(site, PHONE);
    await picture('phone-site');
    const source = await box('.source');
    assert.ok((await box('figure')).y >= source.y + source.height && source.width > 0.9 * PHONE.width);
    await fitsWindow();
    await open(bigFarm(), PHONE);
    await picture('phone-list');
    await fitsWindow();
    assert.ok((await box('#matrix td')).x < 0.7 * PHONE.width);
});

check('filters outlast opening a site, Back and a reload', async () => {
    await open(bigFarm());
    await find('.chip', 'New since').click();
    await listed(10);
    await find('.chip', 'AMD').click();
    assert.deepEqual(await listed(2), ['pass1.frag:30', 'pass11.frag:30']);
    await find('#filter').pressSequentially('pass11');
    await listed(1);
    await find('#matrix tbody a').click();
    await see('#site h2', 'pass11.frag:30');
    await page.reload();
    await see('#site h2', 'pass11.frag:30');
    for (const step of ['goBack', 'reload']) {
        await page[step]();
        assert.deepEqual(await listed(1), ['pass11.frag:30']);
        assert.equal(await find('#filter').inputValue(), 'pass11');
        assert.deepEqual(await texts('.chip[aria-current=true] span'), ['New since the baseline', 'AMD']);
    }
    await page.goBack();
    await listed(10);
    assert.equal(await find('#filter').inputValue(), '');
});

check('the head of a column is its filter, and brings it to the front', async () => {
    await open(bigFarm());
    await find('#matrix thead a', 'GPU 06').click();
    assert.deepEqual(await listed(1), ['pass6.frag:30']);
    assert.equal((await texts('#matrix thead tr + tr a'))[0], 'Made-up GPU 06');
    await find('#matrix thead a', 'Arm').click();
    await listed(8);
    await find('.chip', 'Any one').click();
    await listed(20);
});

check('a long path is shortened, and the head and the first column stay in view', async () => {
    await open(bigFarm());
    await picture('fifty');
    assert.deepEqual((await texts('#matrix .where')).slice(9, 12), ['only Made-up GPU 09', '50 devices', 'only NVIDIA']);
    await fitsWindow();
    const [name, cell] = [await box('#matrix .path[title^=engine] .name'), await box('#matrix td')];
    assert.ok(cell.x < 500 && name.x + name.width <= cell.x);
    assert.ok(await find('#matrix .path[title^=engine] .name').first().evaluate(node => node.scrollWidth <= node.clientWidth));
    const [head, first] = [await box('#matrix thead'), await box('#matrix tbody th')];
    await page.mouse.move(800, 600);
    while (await find('#more').count())
        await page.mouse.wheel(500, 4000);
    assert.equal(await page.locator('#matrix tbody tr').count(), 200);
    const moved = await box('#matrix td');
    assert.ok(moved.x < cell.x && moved.y < cell.y);
    assert.deepEqual([(await box('#matrix thead')).y, (await box('#matrix tbody th')).x], [head.y, first.x]);
});

check('the keyboard alone filters, opens a site and comes back to its row', async () => {
    await open(bigFarm(), undefined, 'dark');
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Enter'])
        await press(key);
    await listed(10);
    await press('/');
    await page.keyboard.type('pass1');
    await listed(6);
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter'])
        await press(key);
    await see('h2:focus', 'pass11.frag:30');
    await press('n');
    await see('h2:focus', 'pass13.frag:30');
    await press('Escape');
    await see('#matrix a:focus', 'pass13.frag:30');
    await listed(6);
    await picture('dark-list');
    const lightness = property => find('body').evaluate((body, name) => parseInt(getComputedStyle(body)[name].slice('rgb('.length)), property);
    assert.ok(await lightness('backgroundColor') < 50 && await lightness('color') > 200);
    await open(`${bigFarm()}#site=shaders/pass3.frag:10`, undefined, 'dark');
    await picture('dark-site');
});

check('only what differs between invocations is marked', async () => {
    const sample = (id, value) => `{"invocation": {"id": ${id}}, "stack": [{"function": "f", "locals": [
        {"name": "same", "value": 2**64 - 1}, {"name": "v", "value": [1, ${value}]}]}]}`;
    const address = written('marks', `device("a") + hit(3, samples=[${sample(1, 2)}, ${sample(2, 2)}]) + end()
        + device("b") + hit(3, samples=[${sample(1, '"NaN"')}], best_effort=True) + end()`);
    await open(`${address}#site=a.frag:3`);
    assert.deepEqual((await rows('.samples')).map(row => row.slice(1)), [['v \u2260', 'same'],
        ...['2', '2', 'NaN'].map(value => [`[1, ${value}]`, '18446744073709551615'])]);
    assert.deepEqual(await texts('.note'), ['Note for b: the work was not seen to finish, so this report may be incomplete or wrong.']);
    assert.deepEqual(await texts('.samples em'), ['NaN']);
    assert.equal(await find('.samples em').evaluate(node => getComputedStyle(node).borderStyle), 'solid');
});

check('the device that is new comes first, and one GPU with two drivers is told apart', async () => {
    const runs = count => `"".join(device("A long name " * 5, driver=f"Mesa 2{i}.1") + hit(3, samples=[{"invocation": {"id": i}}])
        + end() for i in range(${count}))`;
    written('nine', runs(9));
    await open(written('ten', runs(10), '--baseline', 'nine'));
    assert.deepEqual((await texts('#matrix thead small')).slice(0, 2), ['20.1', '21.1']);
    await find('#matrix tbody th').click();
    await see('.samples');
    const [first, second] = await texts('.samples tbody th');
    assert.match(first, /^id 9new on this device\[29.1\] A long/);
    assert.match(second, /^id 0\[20.1\] A long/);
    assert.match((await texts('.devices li'))[0], /Mesa 29.1: .*new on this device/);
});

check('a caught fault has its operands, and two files of one name have a row each', async () => {
    await open(written('faults', `device() + hit(3, source="A(x);") + hit(3, source="A(y);", shader="bb")
        + event("catch", check="div", file="a.frag", line=4, count=1, message="7 / 0 divides by zero",
                samples=[{"invocation": {"id": 1}, "operands": [7, 0]}]) + end()`));
    assert.deepEqual(await texts('#matrix tbody code'), ['A(x);', 'A(y);', 'bad division']);
    await find('#matrix tbody th', 'A(y)').click();
    await see('.source .here', 'A(y);');
    await press('n');
    await see('.message', '7 / 0 divides by zero');
    assert.deepEqual((await rows('.samples')).map(row => row.slice(1)), [['operand 1', 'operand 2'], ['7', '0']]);
});

check('coverage shows an assert that never ran, and the lines around it', async () => {
    await open(realFarm());
    await see('#headline', '1 of 4 asserts never ran');
    await find('.chip', 'Never ran').click();
    assert.deepEqual(await listed(1), ['farm.frag:22']);
    await find('#matrix tbody th').click();
    await see('.source code', 'pixel.x > 1000');
    await find('#site a', 'Coverage of this file').click();
    await see('.covered .missed.chosen', '22\u2717');
    await see('.covered .partly', '211/2');
    await see('.covered .reached', '19\u2713');
    await picture('covered-file');
    await press('Escape');
    await see('.totals a:focus', 'farm.frag');
    await picture('coverage');
    assert.deepEqual((await rows('.totals tbody')).map(row => [row[0], row[1].startsWith('100%'), row[3]]),
        [['farm.frag', false, '1'], ['farm.vert', true, '0']]);
});

check('a log of the first release gives a whole page', async () => {
    await open(report('released', path.join(__dirname, '../released/log.jsonl')));
    await find('#matrix tbody th', 'assert.comp:12').click();
    await see('.source .here', /^12.*Debug/);
    assert.ok((await rows('.samples tbody')).length > 0);
    await find('nav a', 'Messages').click();
    await see('#messages', 'absent.comp:1');
});

check('with scripts blocked, it still lists what fired', async () => {
    const plain = await browser.newPage({javaScriptEnabled: false});
    await plain.goto(realFarm());
    assert.match(await plain.locator('#plain').textContent(), /farm.frag:13: .* only on SwiftShader.*\[new\]/);
    await plain.close();
});

check('text from a log or from the address stays text', async () => {
    const tamed = python('-c', 'from support import TAMED; print(TAMED, end="")');
    const address = written('hostile', 'hostile_log(HOSTILE)');
    await open(address);
    await see('header', `Did not finish on ${tamed}`);
    await find('#matrix tbody th').first().click();
    await see('#site h2');
    assert.deepEqual(await texts('.source .here code'), [tamed]);
    assert.equal((await texts('.samples thead code'))[0], tamed);
    await find('nav a', 'Coverage').click();
    await find('.totals a').click();
    await see('.covered code', tamed.replace('\\x0a', ''));
    await page.goto(`${address}#${new URLSearchParams({site: tamed, show: 'constructor', view: '__proto__'})}`);
    await see('#site h2', `no site ${tamed}`);
    assert.deepEqual(await page.evaluate(() => [document.scripts.length, document.images.length, 'ran' in globalThis]), [2, 0, false]);
});

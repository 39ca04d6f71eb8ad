// Snapshots: caught faults of a running program, and the faults and hits of a log.
const fs = require('node:fs');
const path = require('node:path');
const {WORK, assert, check, lineOf, once} = require('./harness');

const FAULTY = path.join(__dirname, 'faulty.comp');
const twice = shader => [...once(shader), 'submit', 'finish'];
const values = scope => Object.fromEntries(Object.values(scope).map(({name, value}) => [name, value]));

async function expectFaults(editor) {
    const stops = [await editor.stopped(), await editor.stopped()].sort((a, b) => a.top.line - b.top.line);
    for (const stop of stops)
        assert.deepEqual([stop.reason, stop.description, stop.allThreadsStopped], ['exception', 'Snapshot', false]);
    const [nan, bounds] = stops;
    assert.deepEqual([nan.top.name, nan.top.line, bounds.top.line], ['direction', lineOf('nan', FAULTY), lineOf('bounds', FAULTY)]);
    assert.match(nan.text, /NaN made by normalize/);
    assert.deepEqual(values(await editor.scope(nan.top, 'Operands')), {operand1: '(0, 0, 0)'});
    assert.deepEqual(values(await editor.scope(bounds.top, 'Operands')), {index: '3', length: '3'});
    assert.equal(await editor.value(bounds.top, 'gl_GlobalInvocationID.x'), '3');
    assert.deepEqual((await editor.threadNames()).sort(), [
        'bounds at faulty.comp:14: global_id (3, 0, 0) [snapshot]', 'nan at faulty.comp:7: global_id (0, 0, 0) [snapshot]']);
    assert.equal((await editor.move('continue', nan)).threadId, bounds.threadId);
    assert.deepEqual(editor.events('terminated'), []);
    await editor.go(bounds);
    await editor.take('terminated');
}

check('the first fault of each place is a snapshot, and the program runs on', async bench => {
    const editor = await bench.editor();
    await editor.run(twice('dap-faulty'), {catch: true});
    await editor.take('exited');
    await expectFaults(editor);
    assert.equal(editor.output('console').match(/NaN made by/g).length, 2);
});

check('nothing stops without `catch`, or in a clean shader', async bench => {
    for (const [shader, options] of [['dap-faulty', {catch: false}], ['dap-work', {catch: ['nan', 'bounds']}]]) {
        const editor = await bench.editor();
        await editor.run(once(shader), options);
        await editor.finish();
        assert.deepEqual(editor.events('stopped'), []);
    }
});

check("a log's faults are shown in the same way", async bench => {
    const log = await bench.record(twice('dap-faulty'), {catch: 'all'});
    const editor = await bench.editor();
    await editor.open(path.basename(log));
    await expectFaults(editor);
});

check('a pause goes on apart from a snapshot', async bench => {
    const editor = await bench.editor();
    await editor.setBreakpoints(WORK, {line: lineOf('store'), condition: 'id == 1'});
    await editor.run([...once('dap-faulty'), ...once('dap-work').slice(1)], {catch: 'nan'});
    const [fault, pause] = [await editor.stopped(), await editor.stopped()];
    assert.deepEqual([pause.description, pause.preserveFocusHint, pause.allThreadsStopped], ['Paused on breakpoint', false, false]);
    assert.equal((await editor.move('continue', pause)).threadId, fault.threadId);
    await editor.take('exited');
    assert.equal((await editor.threadNames()).length, 1);
});

async function everyValue(editor, parent) {
    const lists = await Promise.all(Object.values(await editor.children(parent)).map(async part => [
        `${part.evaluateName} = ${part.value}`, ...part.variablesReference ? await everyValue(editor, part) : []]));
    return lists.flat();
}

for (const shader of ['aggregates', 'widths', 'dap-work-break'])
    check(`a log's hit of ${shader} has the values of its pause`, async bench => {
        const [live, later] = [await bench.editor(), await bench.editor()];
        await live.run(once(shader), {settings: {log: 'run.jsonl', samples: 1}});
        const pause = await live.stopped();
        await later.open('run.jsonl');
        const hit = await later.stopped();
        assert.equal(hit.description, 'Snapshot');
        const place = ({name, line}) => [name, line];
        assert.deepEqual(hit.frames.map(place), pause.frames.map(place));
        const [expected, found] = await Promise.all([[live, pause], [later, hit]].map(async ([editor, {top}]) =>
            (await everyValue(editor, (await editor.ask('scopes', {frameId: top.id})).scopes[0]))
                .map(text => text.replace(/<unavailable: .*?>/g, '<>'))));
        assert.ok(expected.length >= 8);
        assert.deepEqual(found, expected);
    });

check('a log needs no source, and is not fooled by a changed one', async bench => {
    const log = await bench.record(once(bench.compile('work.comp', '-gVS')), {samples: '1'});
    const text = fs.readFileSync(WORK, 'utf8');
    for (const now of [text, `\n${text}`, null]) {
        const file = bench.write('work.comp', now ?? '');
        if (!now)
            fs.rmSync(file);
        const editor = await bench.editor();
        await editor.open(log);
        const {top: {source, line}} = await editor.stopped();
        assert.equal(source.path, now === text ? file : undefined);
        assert.equal(/has changed/.test(editor.output('important')), Boolean(now) && now !== text);
        if (now !== text)
            assert.match((await editor.ask('source', {source})).content.split('\n')[line - 1], /DebugBreak/);
    }
});

check('many hits come on view as others are closed', async bench => {
    const log = await bench.record(once('dap-work-break'), {samples: '1'});
    const hit = fs.readFileSync(log, 'utf8').match(/^.*"event":"hit".*\n/m)[0];
    const editor = await bench.editor();
    await editor.open(bench.write('many', `${hit.repeat(39)}not an event\n${hit.replace(/"word":\d+/, '"word":1').replace(/"line":\d+/, '"line":2')}`));
    await editor.stopped();
    assert.match(editor.output('important'), /is damaged/);
    const names = await editor.threadNames();
    assert.deepEqual([names.length, names[1].split(': ')[0]], [32, 'hit at work.comp:2']);
    for (let left = 40; left; left--) {
        const {threads} = await editor.ask('threads');
        assert.equal(threads.length, Math.min(left, 32));
        await editor.go({threadId: threads[0].id});
    }
    await editor.take('terminated');
});

check('a log that cannot be opened is named', async bench => {
    const editor = await bench.editor();
    for (const [args, pattern] of [
        [{log: 'gone'}, /Cannot read the log .*gone: No such file/],
        [{log: '.'}, /not a plain file/],
        [{log: 3}, /must be the path/],
        [{log: bench.write('empty')}, /has no hits, caught faults or traces\.$/],
        [{log: WORK}, /could not be read/],
        [{log: 'empty', program: 'true'}, /not both/],
        [{program: 'true', trace: true}, /`trace` must be a string/],
    ])
        await assert.rejects(editor.launchRequest(args), pattern);
});

// Stepping a recording.
const fs = require('node:fs');
const path = require('node:path');
const {assert, check, lineOf, once, results} = require('./harness');
const {SOURCE, madeUpTrace} = require('./made_up');

const STEPPED = path.join(__dirname, 'stepped.comp');
const TRACE = 'global_id.x == 1';
const at = mark => lineOf(mark, STEPPED);

// Each row is a request, the marks of the stack that it leads to, and values in the innermost frame.
async function walk(editor, stop, rows) {
    for (const [request, marks, values = {}] of rows) {
        const [command, granularity] = request.split(' ');
        stop = await editor.move(command, stop, {granularity});
        assert.deepEqual(stop.frames.map(frame => frame.line), marks.split(' ').map(at), `${request} to ${marks}`);
        assert.match(stop.description, /^Recording/);
        for (const [expression, value] of Object.entries(values))
            assert.equal(await editor.value(stop.top, expression), `${value}`, `${expression} at ${marks}`);
    }
    return stop;
}

async function stepEveryWay(editor) {
    let stop = await editor.stopped();
    assert.deepEqual([stop.reason, stop.allThreadsStopped], ['entry', false]);
    assert.match((await editor.threadNames()).join(), /^stepped.comp.*: global_id \(1, 0, 0\) \[recording]$/);
    while (stop.top.line < at('first'))
        stop = await editor.move('next', stop);
    stop = await walk(editor, stop, [
        ['next', 'start', {id: 1}],
        ['next', 'loop', {total: 2}],
        ['next', 'call', {i: 0}],
        ['next', 'loop', {total: 4}],
        ['stepBack', 'call', {total: 2}],
    ]);
    do
        stop = await editor.move('stepIn', stop);
    while (stop.top.line !== at('double'));
    stop = await walk(editor, stop, [
        ['stepIn', 'return call', {x: 1, y: 2}],
        ['stepOut', 'call', {total: 2}],
        ['stepBack instruction', 'return call', {'y + push.first': 4}],
    ]);
    assert.equal(await editor.value(stop.frames[1], 'total'), '2');
    assert.deepEqual(Object.values(await editor.scope(stop.top, 'This step'))
        .filter(({name}) => name.startsWith('returns')).map(({value}) => value), ['2']);

    const {source} = stop.top;
    await editor.setBreakpoints(source, {line: at('call')});
    stop = await walk(editor, stop, [['continue', 'call', {i: 1}], ['continue', 'call', {i: 2}], ['reverseContinue', 'call', {i: 1}]]);
    await editor.setBreakpoints(source, {line: at('return'), condition: 'y > 4'}, {line: at('store')});
    stop = await walk(editor, stop, [
        ['next', 'loop'], ['next', 'call'], ['next', 'return call', {y: 6}], ['continue', 'store', {total: 14}],
        ['reverseContinue', 'return call', {x: 3}],
    ]);
    stop = await editor.move('reverseContinue', stop);
    assert.match(stop.description, /^Recording: 1\//);
    assert.equal((await editor.move('stepBack', stop)).description, stop.description);

    await editor.setBreakpoints(source);
    stop = await editor.move('continue', stop);
    assert.equal(stop.description, 'Recording: end');
    assert.deepEqual(editor.events('terminated'), []);
    await editor.go(stop);
    await editor.take('terminated');
    assert.equal(editor.output('important'), '');
}

check("a running program's trace is stepped, and the program does not wait", async bench => {
    const editor = await bench.editor();
    await editor.run(once('dap-stepped'), {trace: TRACE});
    await editor.take('exited');
    assert.deepEqual(results(editor.output('stdout')), bench.withoutLayer(once('dap-stepped')));
    await stepEveryWay(editor);
});

check("a log's trace is stepped with no driver and no source", async bench => {
    const text = fs.readFileSync(STEPPED, 'utf8');
    const log = await bench.record(once(bench.compile('gone/stepped.comp', '-gVS', text)), {trace: TRACE});
    fs.rmSync(path.join(bench.folder, 'gone'), {recursive: true});
    bench.env.VK_DRIVER_FILES = '/none';
    const editor = await bench.editor();
    await editor.open(log);
    await stepEveryWay(editor);
    assert.equal((await editor.ask('source', {sourceReference: 1})).content, text);
});

check('with no debug info a step is an instruction', async bench => {
    const editor = await bench.editor();
    await editor.run(once(bench.compile('stepped.comp', '-g0', fs.readFileSync(STEPPED))), {trace: TRACE});
    const first = await editor.stopped();
    const second = await editor.move('stepIn', first);
    const [from, to] = [first, second].map(({top}) => +top.name.match(/^main, at [0-9a-f]{8}:(\d+)$/)[1]);
    assert.ok(from < to);
    const {top} = await editor.move('stepBack', await editor.move('continue', second));
    let made = [];
    for (let stop = {...second, top}; !made.length; stop = await editor.move('stepBack', stop)) {
        const {scopes} = await editor.ask('scopes', {frameId: stop.top.id});
        if (scopes.some(scope => scope.name === 'This step'))
            made = Object.values(await editor.scope(stop.top, 'This step'));
    }
    assert.equal(made.at(-1).value, '14');
});

async function openEvents(bench, ...events) {
    const editor = await bench.editor();
    await editor.open(bench.write('log', events.map(event => `${JSON.stringify(event)}\n`).join('')));
    return editor;
}

check('a long recording is searched by condition and by hit count, both ways', async bench => {
    const editor = await openEvents(bench, madeUpTrace(5000));
    let stop = await editor.stopped();
    const {source} = stop.top;
    assert.equal((await editor.ask('source', {source})).content, SOURCE);
    const go = async command => editor.value((stop = await editor.move(command, stop)).top, 'i');

    const [{id, verified}, idle] = await editor.setBreakpoints(source, {line: 4, condition: 'i % 2000 == 1999'}, {line: 1});
    assert.deepEqual([verified, idle.reason], [true, 'failed']);
    assert.deepEqual([await go('continue'), await go('continue'), await go('reverseContinue')], ['1999', '3999', '1999']);
    assert.deepEqual([stop.hitBreakpointIds, stop.description], [[id], 'Recording: 4001/10001']);
    assert.equal(await editor.value(stop.top, 'total'), `${1998 * 1999 / 2}`);

    await editor.setBreakpoints(source, {line: 4, condition: 'i % 2 == 0', hitCondition: '% 500'});
    assert.deepEqual([await go('reverseContinue'), await go('reverseContinue'), await go('continue'), await go('continue')],
                     ['1998', '998', '1998', '2998']);
    await editor.setBreakpoints(source, {line: 4, logMessage: '{total}'}, {line: 3, condition: 'nothing > 1'});
    assert.equal(await go('continue'), '4999');
    assert.equal(stop.description, 'Recording: end');
    assert.match(editor.output('console'), RegExp(`^${2998 * 2999 / 2} \\[global_id[^]*\\n1001 more messages`, 'm'));
    assert.equal(editor.output('important').match(/counts as false/g).length, 1);
});

check('a cut and a missing end are said', async bench => {
    const trace = {...madeUpTrace(3), cut: true, finished: false};
    trace.steps[2].after_cut = true;
    const editor = await openEvents(bench, trace);
    const stop = await editor.move('next', await editor.stopped());
    assert.equal(editor.output('important'), '');
    assert.equal((await editor.move('continue', stop)).description, 'Recording: breaks off');
    assert.match(editor.output('important'), /Steps were cut out before step 3/);
});

check('a trace that makes no sense is passed over, and any other can be stepped', async bench => {
    let seed = 7;
    const any = list => list[(seed = seed * 48271 % 2147483647) % list.length];
    const spoil = value => {
        const key = any(Object.keys(value));
        if (value[key] && typeof value[key] === 'object' && Object.keys(value[key]).length && any([1, 1, 1, 0]))
            spoil(value[key]);
        else
            value[key] = any([null, -1, 0, 1, 2, 2 ** 32, '', '\x1b[0m', [], [0, 9], {}, true]);
    };
    const traces = Array.from({length: 150}, () => {
        const trace = madeUpTrace(2);
        spoil(any([trace, trace.steps, trace.places, trace.shapes, trace.variables, trace.sources]));
        return trace;
    });
    const editor = await openEvents(bench, ...traces, {...madeUpTrace(1), steps: []});
    await editor.setBreakpoints('/sum.comp', {line: 4, condition: 'total > i'});
    let opened = 0;
    for (let thread; (thread = (await editor.ask('threads')).threads[0]).name !== 'GPU'; opened++) {
        const stop = await editor.move('stepBack', await editor.move('continue', {threadId: thread.id}));
        await editor.scope(stop.top);
        for (let last = stop; /\d/.test(last.description);)
            last = await editor.move('next', last);
        await editor.go(stop);
    }
    await editor.take('terminated');
    assert.match(editor.output('important'), /passed over, since it has no steps/);
    assert.ok(opened > 30 && opened < 150, `${opened}`);
});

// Stepping a recording.
const fs = require('node:fs');
const path = require('node:path');
const {assert, check, lineOf, once, results} = require('./harness');
const {SOURCE, madeUpTrace} = require('./made_up');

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

// Whole sessions against the real layer, and every way that one ends.
const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const {CLI, SUBJECT, WORK, assert, check, isRunning, lineOf, once, results, until} =
    require('./harness');

const EXPECTED = 'results 110 121 132 143';
const LIVE = {VK_SHADERBREAK_DEBUGGING: 'live'};
const LATER = ['open', 'pipeline=dap-work-break', 'await=go', 'submit', 'finish'];
const BREAK = once('dap-work-break');
const command = steps => [SUBJECT, process.env.LOADER, ...steps].map(word => `'${word}'`).join(' ');

// For where every invocation may stop in turn.
function keepGoing(editor) {
    editor.on('stopped', event => editor.go(event.body));
}

async function attachAndStop(bench, args = program => ({pid: program.pid})) {
    const program = bench.program(LATER, LIVE);
    await program.hear(/await/);
    const editor = await bench.editor();
    await editor.attachRequest(args(program));
    await editor.configurationDoneRequest();
    assert.equal((await editor.take('process')).systemProcessId, program.pid);
    bench.write('go');
    return {program, editor, stop: await editor.stopped()};
}

check('a launch stops, pauses the dispatch, and gives the results of no layer', async bench => {
    const editor = await bench.connect();
    const place = {path: WORK, line: lineOf('store'), verified: false};
    const args = [process.env.LOADER, ...once('dap-work')];
    await editor.hitBreakpoint({program: SUBJECT, args}, place, place, {line: place.line});
    const stop = await editor.stopped();
    const pid = (await editor.take('process')).systemProcessId;
    const state = JSON.parse(spawnSync(CLI, ['ctl', '--json', pid, 'status']).stdout);
    assert.equal(state.paused.length, 1);
    assert.deepEqual(results(editor.output('stdout')), []);

    keepGoing(editor);
    assert.deepEqual(await editor.go(stop), {allThreadsContinued: true});
    await editor.finish();
    assert.deepEqual(bench.withoutLayer(once('dap-work')), [EXPECTED]);
    assert.deepEqual(results(editor.output('stdout')), [EXPECTED]);
    assert.match(editor.output('stdout'), RegExp(`^work.comp:${lineOf('print')}: weight 143 \\[invocation \\(\\d+, 0, 0\\)]$`, 'm'));
    assert.match(editor.output('console'), /^work.comp:\d+: breakpoint in main\(\)/);
    assert.equal(editor.output('stderr') + editor.output('important'), '');
    assert.deepEqual(await editor.threadNames(), ['GPU']);
    await assert.rejects(editor.scope(stop.top), /no such frame/);
});

check("the user's settings count, and a bad one is reported", async bench => {
    const editor = await bench.editor();
    await editor.run(BREAK, {settings: {debugging: 'off', samples: 'many'}});
    await editor.finish();
    assert.deepEqual(editor.events('stopped'), []);
    assert.match(editor.output('stderr') + editor.output('console'), /samples.*many|many.*samples/);
});

check('a comma in brackets does not split a setting that is a list', async bench => {
    const editor = await bench.editor();
    const settings = {debugging: 'off', break_at: ['a.comp:1 if own(a, b) > 0', 'b.comp:2']};
    await editor.run(BREAK, {settings});
    await editor.finish();
    const said = editor.output('stderr') + editor.output('console');
    assert.match(said, /"a.comp:1 if own\(a, b\) > 0" of break_at is not set/);
    assert.match(said, /"b.comp:2" has matched no shader/);
});

check('a layer that is kept off is reported', async bench => {
    const editor = await bench.editor();
    await editor.run(['open'], {env: {VK_SHADERBREAK_DISABLE: '1'}});
    await editor.finish();
    assert.match(editor.output('important'), /never loaded/);
    assert.match(editor.output('console'), /VK_SHADERBREAK_DISABLE is set/);
});

check('attaching stops at a break, and the session ends with the process', async bench => {
    const {program, editor, stop} = await attachAndStop(bench, ({pid}) => ({processId: `${pid}`}));
    assert.equal(stop.top.line, lineOf('break'));
    assert.equal(stop.hitBreakpointIds, undefined);
    const second = await bench.editor();
    await assert.rejects(second.attachRequest({pid: program.pid}), /has a debugger already/);
    assert.deepEqual(results(program.output), []);
    keepGoing(editor);
    await editor.go(stop);
    await editor.take('terminated');
    assert.equal(await program.ended, 0);
    assert.deepEqual(results(program.output), [EXPECTED]);
});

check('a breakpoint set on attaching stops in a later frame', async bench => {
    const program = bench.program(
        ['open', 'pipeline=dap-work', 'await=go', 'submit', 'finish', ...once('dap-work').slice(1)], LIVE);
    await program.hear(/await/);
    const editor = await bench.editor();
    const [{id}] = await editor.setBreakpoints(WORK, {line: lineOf('store'), condition: 'id == 1'});
    await editor.attachRequest({pid: program.pid});
    await editor.configurationDoneRequest();
    assert.match((await editor.take('breakpoint')).breakpoint.message, /being built again/);
    bench.write('go');
    const stop = await editor.stopped();
    assert.deepEqual(stop.hitBreakpointIds, [id]);
    keepGoing(editor);
    await editor.go(stop);
    await program.hear(/results.*\n/);
    assert.equal(results(program.output)[0], EXPECTED);
});

check('attaching finds a pause in progress, and ctl may end it', async bench => {
    const program = bench.program([...BREAK, 'await=go'], {VK_SHADERBREAK_ON_HIT: 'pause'});
    await program.hear(/DebugBreak/);
    const editor = await bench.editor();
    await editor.attachRequest({pid: program.pid});
    await editor.configurationDoneRequest();
    const stop = await editor.stopped();
    keepGoing(editor);
    assert.equal(spawnSync(CLI, ['ctl', program.pid, 'continue']).status, 0);
    assert.deepEqual(await editor.take('continued'),
                     {threadId: stop.threadId, allThreadsContinued: true});
    await program.hear(/results/);
});

for (const [name, leave] of Object.entries({
    'disconnecting': editor => editor.disconnectRequest(),
    'killing the adapter': editor => editor.adapter.kill('SIGKILL'),
})) {
    check(`${name} frees the GPU of an attached program`, async bench => {
        const {program, editor} = await attachAndStop(bench);
        await leave(editor);
        await program.hear(/results/);
        assert.equal(await program.ended, 0);
        assert.deepEqual(results(program.output), [EXPECTED]);
        assert.doesNotMatch(program.output, /ran out|pause_timeout/);
    });
}

for (const [name, leave] of Object.entries({
    'terminateDebuggee=false': editor => editor.disconnectRequest({terminateDebuggee: false}),
    'killing the adapter': editor => editor.adapter.kill('SIGKILL'),
})) {
    check(`after ${name} a launched program runs to its end, and may print`, async bench => {
        const editor = await bench.editor();
        const script = `${command(BREAK)} >results && seq 100000 && mv results done`;
        await editor.run([], {program: 'sh', args: ['-c', script], settings: {pause_timeout: 600}});
        await editor.stopped();
        await leave(editor);
        const done = path.join(bench.folder, 'done');
        await until(() => fs.existsSync(done));
        assert.deepEqual(results(fs.readFileSync(done, 'utf8')), [EXPECTED]);
    });
}

check('terminateDebuggee ends an attached program', async bench => {
    const {program, editor} = await attachAndStop(bench);
    await editor.disconnectRequest({terminateDebuggee: true});
    assert.equal(await program.ended, 'SIGTERM');
});

check('terminate ends a paused program', async bench => {
    const editor = await bench.editor();
    const pid = await editor.run(BREAK);
    await editor.stopped();
    await editor.terminateRequest();
    await editor.finish(143);
    assert.ok(!isRunning(pid));
});

check('a program that dies while paused takes its threads along', async bench => {
    const editor = await bench.editor();
    const pid = await editor.run(BREAK);
    await editor.stopped();
    process.kill(pid, 'SIGKILL');
    await editor.finish(137);
    assert.deepEqual(await editor.threadNames(), ['GPU']);
});

check('a pause that ran out stays on view, even after the exit', async bench => {
    const editor = await bench.editor();
    await editor.run([...BREAK, 'submit', 'finish'], {settings: {pause_timeout: '300ms'}});
    const stop = await editor.stopped();
    await editor.take('exited');
    assert.match(editor.output('important'), /GPU has moved on/);
    assert.equal(results(editor.output('stdout')).length, 2);
    const [, ...later] = editor.events('stopped');
    assert.deepEqual(later.map(body => [body.description, body.allThreadsStopped]),
                     (await editor.threadNames()).map(() => ['Snapshot', false]));
    assert.match(editor.output('console'), /DebugBreak in weigh\(\), hit 4 times[^]*position = /);
    assert.match((await editor.threadNames())[0], /\[snapshot\]$/);
    assert.equal(await editor.value(stop.top, 'p.position.z'), '-2');
    assert.deepEqual(editor.events('terminated'), []);
    await editor.go(stop);
    await editor.finish();
});

const TWO_DEVICES = ['open', 'pipeline=dap-work-break', 'submit', ...BREAK, 'turn=0', 'finish'];
for (const [name, script] of Object.entries({
    processes: `${command(BREAK)} & ${command(BREAK)}; wait`,
    devices: command(TWO_DEVICES),
})) {
    check(`two ${name} pause at once`, async bench => {
        const editor = await bench.editor();
        await editor.run([], {program: 'sh', args: ['-c', script]});
        const stops = [await editor.stopped(), await editor.stopped()];
        assert.deepEqual(stops.map(stop => stop.preserveFocusHint), [false, true]);
        const waiting = (await editor.threadNames()).filter(name => name.endsWith('[waiting]'));
        assert.equal(new Set(waiting.map(name => name.match(/device \d+ of process \d+/)[0])).size, 2);
        for (const stop of stops)
            assert.equal(await editor.value(stop.top, 'p.position.x'), '0.1');
        keepGoing(editor);
        await editor.go(stops[1]);
        await editor.finish();
        assert.deepEqual(results(editor.output('stdout')), [EXPECTED, EXPECTED]);
    });
}

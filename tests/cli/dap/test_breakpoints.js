// What becomes of the editor's breakpoints, and which source it is shown.
const fs = require('node:fs');
const path = require('node:path');
const {pathToFileURL} = require('node:url');
const {WORK, assert, check, lineOf, once, results} = require('./harness');

const changeOf = async (editor, {id}, fits = () => true) => (await editor.take(
    'breakpoint', ({breakpoint}) => breakpoint.id === id && fits(breakpoint))).breakpoint;

check('breakpoints are placed, moved or refused', async bench => {
    const editor = await bench.editor();
    const [plain, moved, unknown, malformed, logging, lineless] = await editor.setBreakpoints(
        WORK,
        {line: lineOf('store'), condition: ' id == 2 &&\nweight > 0 '},
        {line: lineOf('no code'), condition: 'p.mass == 2'},
        {line: lineOf('call'), condition: 'nothing > 1'},
        {line: lineOf('call'), condition: 'id = 1'},
        {line: lineOf('call'), logMessage: 'here {'},
        {});
    const [elsewhere] = await editor.setBreakpoints('/some/other.comp', {line: lineOf('store')});
    assert.deepEqual([plain.verified, plain.reason], [false, 'pending']);
    assert.match(plain.message, /No pipeline has been made/);
    assert.deepEqual([malformed.verified, malformed.reason], [false, 'failed']);
    assert.match(malformed.message, /== to compare/);
    assert.match(logging.message, /has a { with no }/);
    assert.match(lineless.message, /line is missing/);

    await editor.run(once('dap-work'));
    assert.deepEqual(await changeOf(editor, plain),
                     {id: plain.id, verified: true, line: lineOf('store')});
    const change = await changeOf(editor, moved);
    assert.deepEqual([change.verified, change.line], [true, lineOf('weigh')]);
    assert.match(change.message, /moves to/);
    const refusal = await changeOf(editor, unknown);
    assert.deepEqual([refusal.verified, refusal.reason], [false, 'failed']);
    assert.match(refusal.message, /there is no nothing here/);

    for (const [breakpoint, line, id] of [[moved, 'weigh', '1'], [plain, 'store', '2']]) {
        const stop = await editor.stopped();
        assert.deepEqual(stop.hitBreakpointIds, [breakpoint.id]);
        assert.deepEqual([stop.top.source.path, stop.top.line], [WORK, lineOf(line)]);
        assert.equal(await editor.value(stop.top, 'global_id.x'), id);
        await editor.go(stop);
    }
    await editor.finish();
    assert.equal(editor.events('stopped').length, 2);
    assert.ok(!editor.events('breakpoint').some(
        ({breakpoint}) => breakpoint.id === elsewhere.id && breakpoint.verified));
});

check('one goes off and on again, and a late one waits for new commands', async bench => {
    const editor = await bench.editor();
    const early = {line: lineOf('store'), condition: 'id == 0'};
    const late = {line: lineOf('call'), condition: 'id == 0'};
    const [first] = await editor.setBreakpoints(WORK, early);
    await editor.run([...once('dap-work'), 'submit', 'finish', 'await=on', 'submit', 'finish',
                      'pipeline=dap-work', 'submit', 'finish']);
    let stop = await editor.stopped();
    assert.deepEqual(await editor.setBreakpoints(WORK), []);
    await editor.go(stop);
    await editor.hear('stdout', /await on/);
    assert.equal(editor.events('stopped').length, 1);

    const [again, added] = await editor.setBreakpoints(WORK, early, late);
    assert.deepEqual(again, {id: first.id, verified: true, line: early.line});
    assert.equal(added.verified, false);
    assert.match(added.message, /being built again/);
    bench.write('on');
    stop = await editor.stopped();
    // The rebuilt pipeline may be ready for this very frame.
    const expected = stop.hitBreakpointIds[0] === added.id ? [added] : [];
    for (const [i, {id}] of [...expected, first, added, first].entries()) {
        stop = i ? await editor.stopped() : stop;
        assert.deepEqual(stop.hitBreakpointIds, [id]);
        await editor.go(stop);
    }
    assert.deepEqual(await changeOf(editor, added), {id: added.id, verified: true, line: late.line});
    await editor.finish();
    assert.equal(results(editor.output('stdout')).at(-1), 'results 440 484 528 572');
});

check('lines from 0 and URIs hold in both directions', async bench => {
    const copy = bench.write('my shaders é/work.comp',
                             '\ufeff' + fs.readFileSync(WORK, 'utf8').replaceAll('\n', '\r\n'));
    const uri = pathToFileURL(copy).href;
    const editor = await bench.editor(
        {linesStartAt1: false, columnsStartAt1: false, pathFormat: 'uri'});
    const line = lineOf('store') - 1;
    const [breakpoint] = await editor.setBreakpoints(uri, {line});
    await editor.run(once('dap-work'));
    assert.equal((await changeOf(editor, breakpoint)).line, line);
    const {top} = await editor.stopped();
    assert.deepEqual([top.source, top.line, top.column], [{name: 'work.comp', path: uri}, line, 0]);
    assert.match(editor.output('console'), RegExp(`work.comp:${lineOf('store')}: breakpoint`));
});

check("a build machine's path is matched below the root", async bench => {
    const editor = await bench.editor();
    const [ours] = await editor.setBreakpoints(bench.write('effects/glow.comp', 'new'), {line: 42});
    await editor.setBreakpoints(bench.write('other/glow.comp'), {line: 44});
    await editor.run(once('dap-foreign'));
    let stop = await editor.stopped();
    assert.deepEqual(stop.hitBreakpointIds, [ours.id]);
    assert.deepEqual([stop.top.source.path, stop.top.line],
                     [path.join(bench.folder, 'effects/glow.comp'), 42]);
    await editor.go(stop);
    stop = await editor.stopped();
    assert.equal(stop.top.line, 43);
    await editor.go(stop);
    await editor.finish();
    assert.equal(editor.events('stopped').length, 2);
});

for (const flag of ['-gVS', '-g']) {
    check(`the embedded text of ${flag} is shown unless the file is the same`, async bench => {
        const text = fs.readFileSync(WORK, 'utf8');
        const shader = bench.compile('work.comp', flag);
        const copy = bench.write('work.comp', `// edited\n${text}`);
        const editor = await bench.editor();
        await editor.run([...once(shader), 'await=go', `pipeline=${shader}`, 'submit', 'finish']);
        const stop = await editor.stopped();
        const {source} = stop.top;
        assert.equal(source.path, undefined);
        const {sourceReference} = source;
        assert.equal((await editor.ask('source', {source, sourceReference})).content, text);

        const [breakpoint] = await editor.setBreakpoints(source, {line: lineOf('call')});
        const go = event => editor.go(event.body);
        editor.on('stopped', go);
        await editor.go(stop);
        await editor.hear('stdout', /await go/);
        editor.off('stopped', go);
        fs.writeFileSync(copy, text);
        bench.write('go');
        const {threadId} = await editor.take('stopped', body => body.hitBreakpointIds?.[0] === breakpoint.id);
        const {stackFrames} = await editor.ask('stackTrace', {threadId});
        assert.deepEqual(stackFrames[0].source, {name: 'work.comp', path: copy});
    });
}

// VS Code keeps such a breakpoint, and sends it with the source's name and its old reference.
check('a breakpoint in the embedded text of an earlier session can be removed', async bench => {
    const source = {name: 'work.comp', path: 'work.comp', sourceReference: 1};
    const copy = bench.write('work.comp', fs.readFileSync(WORK));
    const editor = await bench.editor();
    const [{id}] = await editor.setBreakpoints(source, {line: lineOf('store'), condition: 'id == 0'});
    await editor.run([...once('dap-work'), 'submit', 'finish']);
    const stop = await editor.stopped();
    assert.deepEqual(stop.hitBreakpointIds, [id]);
    await editor.setBreakpoints(source);
    editor.on('stopped', event => editor.go(event.body));
    await editor.go(stop);
    await editor.finish();
    assert.equal(editor.events('stopped').length, 1);
    assert.ok([WORK, copy].includes(stop.top.source.path), stop.top.source.path);
});

check('with no embedded text, the file on disk is shown with a caution', async bench => {
    const shader = bench.compile('built/work.comp', '-gV');
    const built = path.join(bench.folder, 'built/work.comp');
    const editor = await bench.editor();
    await editor.run([...once(shader), 'submit', 'finish']);
    const stop = await editor.stopped();
    assert.deepEqual([stop.top.source.path, stop.top.source.sourceReference], [built, undefined]);
    assert.match(stop.top.source.origin, /may have changed/);
    fs.rmSync(built);
    await editor.go(stop);
    const {source} = (await editor.stopped()).top;
    assert.deepEqual([source.path, source.sourceReference], [undefined, undefined]);
    assert.match(source.origin, /neither embedded/);
});

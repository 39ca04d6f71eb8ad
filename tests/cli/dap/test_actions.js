// Logpoints and hit counts in a running program, and breakpoints that must explain themselves.
const fs = require('node:fs');
const {WORK, assert, check, lineOf, once, results} = require('./harness');

const TEXT = fs.readFileSync(WORK, 'utf8');
const again = times => Array(times).fill(['submit', 'finish']).flat();
const compile = (bench, name, flag, text = TEXT) => bench.compile(name, flag, text, []);

check('a logpoint prints each sample, and pauses nothing', async bench => {
    const editor = await bench.editor();
    await editor.setBreakpoints(
        WORK, {line: lineOf('weigh'), logMessage: 'm={p.mass} at {p.position.yz}{ nothing }', condition: 'weight > 10'});
    await editor.run(once('dap-work'), {settings: {samples: 2, log: 'log'}});
    await editor.finish();
    const lines = editor.output('console').split('\n');
    for (const line of lines.slice(0, 2)) {
        const [, mass, y, id] = line.match(/^m=(\d) at \((\d), -2\)<.*nothing.*> \[global_id \((\d), 0, 0\)]$/);
        assert.deepEqual([mass - 1, y], [+id, id]);
        assert.notEqual(id, '0');
    }
    assert.match(lines[2], /1 more hits? ha(s|ve) no message/);
    assert.doesNotMatch(editor.output('console'), /breakpoint in/);
    assert.doesNotMatch(fs.readFileSync(`${bench.folder}/log`, 'utf8'), /"event":"pause"/);
    assert.deepEqual(results(editor.output('stdout')), ['results 110 121 132 143']);
});

for (const [hitCondition, expected] of Object.entries({'3': [3], '>= 4': [4, 5], '%2': [2, 4], '<2': [1], '> 5': []}))
    check(`the hit count ${hitCondition} stops in submissions ${expected}`, async bench => {
        const editor = await bench.editor();
        await editor.setBreakpoints(WORK, {line: lineOf('store'), condition: 'id == 0', hitCondition});
        await editor.run([...once('dap-work'), ...again(4)]);
        for (const submission of expected) {
            const stop = await editor.stopped();
            await editor.hear('stdout', RegExp(`(results[^]*){${submission - 1}}`));
            assert.equal(results(editor.output('stdout')).length, submission - 1);
            await editor.go(stop);
        }
        await editor.finish();
        assert.equal(editor.events('stopped').length, expected.length);
    });

check('a bad condition, count or message is announced at once, but not in host code', async bench => {
    const editor = await bench.editor();
    const cases = [[{condition: 'id >'}, /expected/], [{hitCondition: 'often'}, /a hit count is a number/],
                   [{hitCondition: '0'}, /never reached/], [{hitCondition: '% 0'}, /never reached/],
                   [{logMessage: '{a +}'}, /in {a \+}/]];
    const answers = await editor.setBreakpoints(WORK, ...cases.map(([more], i) => ({line: i + 1, ...more})));
    cases.forEach(([, pattern], i) => {
        assert.equal(answers[i].reason, 'failed');
        assert.match(answers[i].message, pattern);
        assert.ok(editor.output('important').includes(`work.comp:${i + 1}: ${answers[i].message}`));
    });
    await editor.setBreakpoints('/main.cpp', {line: 1, condition: 'this->x'});
    assert.doesNotMatch(editor.output('important'), /main.cpp/);
});

check('a shader with no debug info is named as the likely reason', async bench => {
    const shader = compile(bench, 'bare.comp', '-g0');
    const editor = await bench.editor();
    await editor.setBreakpoints(`${bench.folder}/bare.comp`, {line: lineOf('store')});
    await editor.run([...once(shader), 'await=go']);
    assert.match((await editor.take('breakpoint')).breakpoint.message, /some have no debug info.*-gVS/);
    bench.write('go');
    await editor.finish();
    assert.match(editor.output('important'), /^No shader had code at bare.comp:28. Some had no debug info/);
});

check('a new breakpoint says that the paused invocation will miss it', async bench => {
    const editor = await bench.editor();
    const first = {line: lineOf('call')};
    await editor.setBreakpoints(WORK, first);
    await editor.run(once('dap-work'));
    await editor.stopped();
    await editor.setBreakpoints(WORK, first);
    assert.equal(editor.output('important'), '');
    await editor.setBreakpoints(WORK, first, {line: lineOf('store')});
    assert.match(editor.output('important'), /paused invocation cannot stop there/);
});

for (const flag of ['-gVS', '-gV', '-g'])
    check(`with ${flag}, a breakpoint does not count in another file of its name`, async bench => {
        const ours = compile(bench, 'a/blur.comp', flag);
        // The layer moves the breakpoint in one of these, and refuses it in the other.
        const moved = compile(bench, 'b/blur.comp', flag, TEXT.replace('    data[id]', '\n$&'));
        const refused = compile(bench, 'c/blur.comp', flag, '\n'.repeat(6) + TEXT);
        const editor = await bench.editor();
        await editor.setBreakpoints(`${bench.folder}/a/blur.comp`, {line: lineOf('store')});
        await editor.run(['open', ...[refused, moved, ours].flatMap(shader => once(shader).slice(1))]);
        const stop = await editor.stopped();
        assert.deepEqual([stop.top.source.path, stop.top.line], [`${bench.folder}/a/blur.comp`, lineOf('store')]);
        assert.equal(editor.events('breakpoint').at(-1).breakpoint.line, lineOf('store'));
        assert.match(editor.output('console'), /of a\/blur.comp do not count in shader \w+, which was compiled from b\/blur.comp/);
        assert.equal(editor.output('important'), '');
    });

check("a breakpoint counts in a build's copy of its file", async bench => {
    const editor = await bench.editor();
    await editor.setBreakpoints(bench.write('source/blur.comp', TEXT), {line: lineOf('store')});
    await editor.run(once(compile(bench, 'build/blur.comp', '-gVS')));
    assert.equal((await editor.stopped()).top.source.path, `${bench.folder}/source/blur.comp`);
    assert.equal(editor.output('important'), '');
});

check('a file that was edited gets one warning, and the compiled text', async bench => {
    const shader = compile(bench, 'fx/work.comp', '-gVS');
    const editor = await bench.editor();
    await editor.setBreakpoints(bench.write('fx/work.comp', `\n${TEXT}`), {line: lineOf('store'), condition: 'id == 0'});
    await editor.run([...once(shader), ...again(1)]);
    const {top: {source}} = await editor.move('continue', await editor.stopped());
    assert.equal((await editor.ask('source', {source})).content, TEXT);
    assert.match(editor.output('important'), /^fx\/work.comp has changed since it was compiled[^\n]*\n$/);
    assert.match(editor.events('breakpoint').at(-1).breakpoint.message, /has changed/);
});

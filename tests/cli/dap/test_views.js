// Threads, stacks, variables and expressions.
const path = require('node:path');
const {assert, check, lineOf, once, results} = require('./harness');

const shown = variables => Object.values(variables).map(
    ({type, name, value}) => `${type ? `${type} ` : ''}${name} = ${value}`);

async function stopIn(bench, shader, settings) {
    const editor = await bench.editor({supportsVariableType: true});
    await editor.run(once(shader), {settings});
    return {editor, stop: await editor.stopped()};
}

check('each sampled invocation is a thread with its own stack and values', async bench => {
    const {editor, stop} = await stopIn(bench, 'dap-work-break');
    const {threads} = await editor.ask('threads');
    assert.equal(threads[0].id, stop.threadId);
    assert.ok(threads.length > 1);
    const seen = new Set();
    for (const thread of threads) {
        const [, x, state] = thread.name.match(/^global_id \((\d), 0, 0\) \[(\w+)\]$/);
        assert.equal(state, thread === threads[0] ? 'waiting' : 'sampled');
        seen.add(x);
        const {stackFrames: [inner, outer], totalFrames} =
            await editor.ask('stackTrace', {threadId: thread.id});
        assert.deepEqual([inner.name, inner.line, outer.name, outer.line, totalFrames],
                         ['weigh', lineOf('break'), 'main', lineOf('call'), 2]);
        assert.deepEqual(shown(await editor.children((await editor.scope(inner)).p)),
                         [`vec3 position = (0.1, ${x}, -2)`, `float mass = ${+x + 1}`]);
        assert.equal(await editor.value(inner, 'id'), `10${x}`);
        assert.equal(await editor.value(outer, 'id'), x);
        assert.equal(await editor.value(outer, 'gl_GlobalInvocationID.x'), x);
        await assert.rejects(editor.value(outer, 'p'), /p was not recorded in this frame/);
        const facts = await editor.scope(outer, 'Invocation');
        assert.deepEqual(['global_id', 'stage', 'pipeline', 'command', 'labels'].map(
            name => facts[name].value), [`(${x}, 0, 0)`, 'compute', 'dap-work-break', '0', 'simulate']);
    }
    assert.equal(seen.size, threads.length);

    const page = async (startFrame, levels) => (await editor.ask(
        'stackTrace', {threadId: stop.threadId, startFrame, levels})).stackFrames.map(f => f.name);
    assert.deepEqual([await page(0, 1), await page(1, 5), await page(2, 0)], [['weigh'], ['main'], []]);

    for (const step of ['next', 'stepIn', 'stepOut']) {
        await assert.rejects(editor.send(step, {threadId: threads[1].id}), /cannot be stepped/);
        assert.equal((await editor.stopped()).threadId, threads[1].id);
    }
    assert.equal(await editor.value(stop.top, 'p.position.x'), '0.1');
    assert.deepEqual(editor.events('continued'), []);
});

check('a draw stops in its vertex shader and then in its fragment shader', async bench => {
    const [vertex, fragment] = ['vert', 'frag'].map(
        stage => path.join(__dirname, `../../shaders/triangle.${stage}`));
    const steps = ['open', 'triangle', 'submit', 'finish'];
    const editor = await bench.editor();
    const [{id}] = await editor.setBreakpoints(vertex, {line: 11, condition: 'gl_VertexIndex == 1'});
    // Editors send the breakpoints of every file.
    await editor.setBreakpoints(path.join(__dirname, 'subject.c'), {line: 11});
    await editor.run(steps, {sourceRoot: path.join(__dirname, '../..')});

    let stop = await editor.stopped();
    assert.deepEqual([stop.hitBreakpointIds, stop.top.source.path, stop.top.line], [[id], vertex, 11]);
    assert.deepEqual(await editor.threadNames(), ['vertex_index 1, instance_index 7 [waiting]']);
    assert.equal(await editor.value(stop.top, 'corner'), '(1, 0)');
    assert.equal(await editor.value(stop.top, 'gl_InstanceIndex'), '7');
    assert.equal((await editor.scope(stop.top, 'Invocation')).stage.value, 'vertex');
    await editor.go(stop);

    stop = await editor.stopped();
    assert.deepEqual([stop.top.source.path, stop.top.line], [fragment, lineOf('one pixel', fragment)]);
    assert.deepEqual(await editor.threadNames(), ['frag_coord (3.5, 5.5, 0.25, 1) [waiting]']);
    assert.equal(await editor.value(stop.top, 'gl_FragCoord.yx'), '(5.5, 3.5)');
    assert.ok(Math.abs(await editor.value(stop.top, 'wave') - Math.sin(3.5 * 5.5)) < 1e-3);
    assert.equal((await editor.scope(stop.top, 'Invocation')).stage.value, 'fragment');
    await editor.go(stop);

    await editor.finish();
    assert.deepEqual(results(editor.output('stdout')), bench.withoutLayer(steps));
    assert.doesNotMatch(editor.output('console') + editor.output('important'), /subject\.c/);
});

check('aggregates expand, and evaluate to the same', async bench => {
    const {editor, stop} = await stopIn(bench, 'aggregates');
    const locals = await editor.scope(stop.top);
    assert.deepEqual(shown(await editor.children(locals.m)),
                     ['vec3 [0] = (1, 2, 3)', 'vec3 [1] = (4, 5, 6)']);
    assert.deepEqual(shown(await editor.children(locals.odd)),
                     ['float x = NaN', 'float y = Infinity', 'float z = -Infinity', 'float w = -0']);
    const unset = 'int [1] = <unavailable: it has not been set yet>';
    assert.deepEqual(shown(await editor.children(locals.left_early)).slice(0, 2),
                     ['int [0] = 0', unset]);
    assert.equal(locals.unset.value, '<unavailable: it is never set, or was optimized out>');
    assert.equal(locals.unset.variablesReference, 0);
    const {variablesReference} = locals.many;
    assert.deepEqual(
        shown((await editor.ask('variables', {variablesReference, start: 31, count: 5})).variables),
        ['int [31] = 31', '... = 68 more not shown']);

    let compared = 0;
    for (const pending = Object.values(locals); pending.length;) {
        const variable = pending.pop();
        if (variable.name === '...')
            continue;
        assert.equal(await editor.value(stop.top, variable.evaluateName), variable.value);
        compared++;
        if (variable.variablesReference)
            pending.push(...Object.values(await editor.children(variable)));
    }
    assert.ok(compared > 70);

    for (const [expression, value] of Object.entries({
        ' outer.inner[1].at.y ': '-4',
        'm[1].bgr': '(6, 5, 4)',
        'm[1].zzx.yz[1]': '4',
        'many[grid[1][2] * 2 + sized[2] - 1]': '27',
        'outer.inner[1].at.y / 8': '0',
        'm[0].x / 8': '0.125',
        'isnan(odd) ? dot(m[0], m[1]) : 0': '32',
        'many[7] & 3 | SV_DispatchThreadID.x << 8': '3',
        'm * vec2(1, -1)': '(-3, -3, -3)',
    }))
        assert.equal(await editor.value(stop.top, expression), value);
    const hover = await editor.ask('evaluate', {expression: 'm[0].zx', context: 'hover'});
    assert.equal(hover.type, 'vec2');
    assert.deepEqual(shown(await editor.children(hover)), ['float x = 3', 'float y = 1']);

    for (const [expression, pattern] of Object.entries({
        'many[50]': /only the first 32/,
        'many[100]': /index 100 is not from 0 to 99/,
        'many[0 - 1]': /out of range/,
        'many[99999999999]': /not from 0 to 99/,
        'many[m[0].y]': /must be an integer/,
        'many.x': /has no members/,
        'm[0].w': /3 components has no .w/,
        'm[0].xxxxx': /has no .xxxxx/,
        'outer[0]': /only an array/,
        'unset[0]': /unavailable/,
        '1 / many[0]': /division is undefined/,
        'many[': /not an expression/,
        ['('.repeat(500)]: /nested/,
    }))
        await assert.rejects(editor.value(stop.top, expression), pattern);
});

check('numbers of every width are exact', async bench => {
    const {editor, stop} = await stopIn(bench, 'widths');
    assert.deepEqual(shown(await editor.scope(stop.top)).map(text => text.replace(/^\S+ /, '')), [
        'a = -2', 'b = 42', 'c = 0.1', 'd = -1', 'e = 1.5', 'f = 18446744073709551615',
        'g = (-32768, 7)', 'h = 255',
    ]);
});

check('a value that may be stale is not shown as current', async bench => {
    const editor = await bench.editor();
    const source = path.join(__dirname, '../../shaders/variables/reassigned.comp');
    await editor.setBreakpoints(source, {line: 15});
    await editor.run(once('reassigned-no-text'));
    const {top} = await editor.stopped();
    const stale = Object.values(await editor.scope(top)).filter(
        variable => variable.value.includes('last known'));
    assert.ok(stale.length);
    for (const variable of stale) {
        assert.match(variable.value, /^<unavailable: .*; last known .*>$/);
        assert.equal(variable.variablesReference, 0);
        assert.equal(await editor.value(top, variable.name), variable.value);
    }
});

check('with no samples there is still a place', async bench => {
    const {editor, stop} = await stopIn(bench, 'dap-work-break', {samples: 0});
    assert.deepEqual([stop.top.name, stop.top.line], ['weigh', lineOf('break')]);
    assert.equal((await editor.threadNames()).length, 1);
});

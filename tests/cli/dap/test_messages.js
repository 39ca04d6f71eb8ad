// Framing, order and arguments, and programs that do not use Vulkan.
const fs = require('node:fs');
const path = require('node:path');
const {WORK, assert, check, isRunning, until} = require('./harness');

const frame = body => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const threads = seq => JSON.stringify({seq, type: 'request', command: 'threads'});
const responseTo = (editor, seq) =>
    until(() => editor.messages.find(message => message.request_seq === seq));

async function shell(editor, script, options = {}) {
    await editor.launchRequest({program: 'sh', args: ['-c', script], ...options});
    await editor.configurationDoneRequest();
    return (await editor.take('process')).systemProcessId;
}

check('bad messages are named, and the next good one is served', async bench => {
    const editor = await bench.editor();
    const cases = [
        [frame('{"seq": 1, '), /not a JSON object/],
        [frame('[1]'), /not a JSON object/],
        [frame('{} {}'), /not a JSON object/],
        [frame(''), /not a JSON object/],
        [frame('['.repeat(100000)), /not a JSON object/],
        [frame('{"command": "threads"}'), /no `seq`/],
        [frame(`"${'x'.repeat(5 << 20)}"`), /longer than 4 MiB/],
        ['Content-Length: 99999999999999999999999\r\n\r\n', /longer than 4 MiB/],
        ['Content-Length: -5\r\n\r\n{}', /not a number/],
        [`Content-Length: 5\r\n\r\n${threads(1)}`, /not a JSON object/],
        ['Content-Type: text\r\n\r\n{}', /no Content-Length/],
        [`${threads(1)}\n`, /does not start with/],
        ['\0\xff'.repeat(5000), /longer than 4096/],
    ];
    for (const [index, [bytes, pattern]] of cases.entries()) {
        editor.adapter.stdin.write(bytes + frame(threads(100 + index)));
        assert.match((await editor.take('output')).output, pattern);
        assert.ok((await responseTo(editor, 100 + index)).success);
    }
    assert.equal(editor.events('output').length, cases.length);
});

check('odd but clear framing is taken quietly', async bench => {
    const editor = await bench.editor();
    for (const byte of frame(threads(100))) {
        editor.adapter.stdin.write(byte);
        await new Promise(setImmediate);
    }
    editor.adapter.stdin.write(
        `\r\nContent-Type: x\ncontent-length:${threads(101).length + 1} \n\n${threads(101)}\n`);
    editor.adapter.stdin.end(frame(threads(102)));
    for (const seq of [100, 101, 102])
        assert.deepEqual((await responseTo(editor, seq)).body.threads, [{id: 1, name: 'GPU'}]);
    assert.deepEqual(editor.events('output'), []);
});

check('requests out of order are refused', async bench => {
    const editor = await bench.connect();
    await assert.rejects(editor.launchRequest({program: 'true'}), /`initialize` must come first/);
    await editor.initializeRequest();
    await assert.rejects(editor.initializeRequest(), /only once/);
    await assert.rejects(editor.send('readMemory', {}), /`readMemory` is not supported/);
    await assert.rejects(editor.send('threads', [1]), /must be an object/);
    await assert.rejects(editor.stackTraceRequest({threadId: 7}), /no such thread/);
    await assert.rejects(editor.scopesRequest({frameId: 7}), /no such frame/);
    await assert.rejects(editor.variablesRequest({variablesReference: 7}), /no such variable/);
    await assert.rejects(editor.evaluateRequest({expression: 'x'}), /Nothing has stopped/);
    await assert.rejects(editor.sourceRequest({sourceReference: 7}), /not embedded/);
    await assert.rejects(editor.pauseRequest({threadId: 1}), /cannot be interrupted/);
    await assert.rejects(editor.nextRequest({threadId: 1}), /cannot be stepped/);
    await editor.configurationDoneRequest();
    await assert.rejects(editor.configurationDoneRequest(), /only once/);
    await editor.launchRequest({program: 'true'});
    await assert.rejects(editor.attachRequest({pid: 1}), /one `launch` or `attach`/);
    await editor.finish();
    assert.deepEqual(editor.events('stopped'), []);
});

check('bad arguments are named, and leave the session usable', async bench => {
    const editor = await bench.editor();
    for (const [args, pattern] of [
        [{}, /needs `program`/],
        [{program: 'no-such-program'}, /Cannot run no-such-program: No such file/],
        [{program: bench.folder}, /Is a directory/],
        [{program: WORK}, /Permission denied/],
        [{program: 'true', args: 'a b'}, /`args` must be a list/],
        [{program: 'true', args: ['a\0b']}, /`args` must be a list/],
        [{program: 'true', cwd: WORK}, /as `cwd`: Not a directory/],
        [{program: 'true', sourceRoot: 'gone'}, /as `sourceRoot`: No such file/],
        [{program: 'true', env: ['A=1']}, /`env` must be an object/],
        [{program: 'true', env: {'A=': '1'}}, /"A=" in `env`/],
        [{program: 'true', settings: {samples: {}}}, /"samples" in `settings`/],
        [{program: 'true', settings: {on_hit: 'abort'}}, /chooses the settings/],
    ])
        await assert.rejects(editor.launchRequest(args), pattern);
    for (const pid of [undefined, 0, -1, '12x', 1.5, 2 ** 40, [1]])
        await assert.rejects(editor.attachRequest({pid}), /needs `pid`/);
    await assert.rejects(editor.attachRequest({pid: process.pid}), /has (no|only a stale) control socket/);
    await assert.rejects(editor.setBreakpointsRequest({source: {}}), /needs the `path`/);
    await shell(editor, 'exit 3');
    await editor.finish(3);
    assert.match(editor.output('important'), /layer never loaded/);
});

check('arguments of any shape get an answer', async bench => {
    const editor = await bench.editor();
    const values = [null, true, -1, 0, 1, 1e30, 2 ** 53, '', 'x\0\n\u202e', 'file://', [], [null, 3],
                    [{line: 2, condition: 5}], {}, {path: '/a:1 b', sourceReference: -1}, {path: 'a'}];
    const keys = ['source', 'breakpoints', 'lines', 'threadId', 'frameId', 'expression', 'levels',
                  'variablesReference', 'sourceReference', 'startFrame'];
    const commands = ['setBreakpoints', 'setBreakpoints', 'stackTrace', 'scopes', 'variables',
                      'evaluate', 'source', 'continue', 'stepIn'];
    let seed = 1;
    const any = list => list[(seed = seed * 48271 % 2147483647) % list.length];
    const outcomes = await Promise.allSettled(Array.from({length: 1000}, () =>
        editor.send(any(commands), Object.fromEntries(keys.map(key => [key, any(values)])))));
    for (const outcome of outcomes)
        assert.ok(outcome.value?.success || outcome.reason.message.endsWith('.'), outcome.reason);
});

check('the program has its arguments, folder and environment, and no input', async bench => {
    const script = bench.write('in here/show', '#!/bin/sh\ncat\necho "$1|$2|$PWD|$A|${HOME-none}"\n' +
        'echo "$VK_SHADERBREAK_SHADERS $VK_SHADERBREAK_LOCALS $VK_SHADERBREAK_ON_HIT" >&2\n');
    fs.chmodSync(script, 0o755);
    const editor = await bench.editor();
    await editor.launchRequest({
        program: 'show', args: ['a "b" $c', 7], cwd: 'in here', env: {A: 'é', HOME: null},
        settings: {shaders: ['a', '!b'], Locals: false},
    });
    await editor.threadsRequest();
    assert.deepEqual(editor.events('process'), []);
    await editor.configurationDoneRequest();
    await editor.finish();
    assert.equal(editor.output('stdout'), `a "b" $c|7|${path.dirname(script)}|é|none\n`);
    assert.equal(editor.output('stderr'), 'a,!b false pause\n');
});

check('output of any bytes arrives whole, before the exit', async bench => {
    const editor = await bench.editor();
    await shell(editor, String.raw`printf 'Content-Length: 2\r\n\r\n\0\377\342\202'; ` +
        String.raw`until [ -e go ]; do sleep 0.01; done; printf '\254'; seq 100000; kill -TERM $$`);
    await editor.hear('stdout', /Content/);
    bench.write('go');
    await editor.finish(143);
    const numbers = Array.from({length: 100000}, (_, i) => `${i + 1}\n`).join('');
    assert.ok(editor.output('stdout') === `Content-Length: 2\r\n\r\n\ufffd\ufffd€${numbers}`);
    assert.match(editor.output('console'), /signal 15/);
});

check('noDebug leaves the layer off', async bench => {
    const editor = await bench.editor();
    await shell(editor, 'env | grep -c -i shaderbreak_; true', {noDebug: true});
    const [breakpoint] = await editor.setBreakpoints(WORK, {line: 3});
    assert.match(breakpoint.message, /without debugging/);
    await editor.finish();
    assert.equal(editor.output('stdout'), '0\n');
    assert.equal(editor.output('important'), '');
});

check('a program that the system cannot start ends the session', async bench => {
    fs.chmodSync(bench.write('broken', '#!/no/such/shell\n'), 0o755);
    const editor = await bench.editor();
    await editor.launchRequest({program: './broken'});
    await editor.configurationDoneRequest();
    await editor.take('terminated');
    assert.match(editor.output('important'), /Cannot run .*broken/);
});

check('the session lasts for what a wrapper leaves running', async bench => {
    const editor = await bench.editor();
    await shell(editor, '(until [ -e go ]; do sleep 0.01; done; echo late) &');
    await editor.hear('console', /left running/);
    assert.deepEqual(editor.events('terminated'), []);
    bench.write('go');
    await editor.finish();
    assert.equal(editor.output('stdout'), 'late\n');
});

for (const [name, leave] of Object.entries({
    'disconnect': editor => editor.disconnectRequest(),
    'end of input': editor => editor.adapter.stdin.end('Content-Length: 9\r\n\r\n{'),
    'SIGTERM': editor => editor.adapter.kill(),
}))
    check(`${name} ends a launched program and its children`, async bench => {
        const editor = await bench.editor();
        const pid = await shell(editor, 'sleep 200 & echo $! $VK_SHADERBREAK_DEBUGGER; wait');
        await editor.hear('stdout', /\n/);
        const [child, socket] = editor.output('stdout').trim().split(' ');
        assert.ok(isRunning(child) && fs.existsSync(socket));
        await leave(editor);
        await until(() => !isRunning(pid) && !isRunning(child) && !fs.existsSync(socket));
    });

for (const request of ['terminate', 'disconnect'])
    check(`${request} ends processes that ignore it, or have left the group or their parent`, async bench => {
        const editor = await bench.editor();
        const stubborn = `sh -c 'trap "" TERM; echo $$; exec sleep 200'`;
        await shell(editor, `(setsid ${stubborn} &); timeout 200 ${stubborn}; true`);
        await editor.hear('stdout', /\n.*\n/);
        const pids = editor.output('stdout').trim().split('\n');
        assert.deepEqual(pids.map(isRunning), [true, true]);
        await editor.send(request, {});
        assert.deepEqual(pids.map(isRunning), [false, false]);
        assert.match(editor.output('console'), /so it is killed/);
    });

check('an orphan that ends is collected, and the status is told', async bench => {
    const editor = await bench.editor();
    await shell(editor, 'pid=$(sleep 0.05 & echo $!); while [ -e /proc/$pid ]; do sleep 0.01; done; exit 4');
    await editor.finish(4);
    assert.equal(editor.output('console'), 'The program exited with status 4.\n');
});

check('braces in an error are not taken for placeholders', async bench => {
    const editor = await bench.editor();
    await assert.rejects(editor.launchRequest({program: '{a}'}));
    const {message, body: {error}} = editor.messages.at(-1);
    assert.equal(error.format.replace(/{(.*?)}/g, (_, name) => error.variables[name]), message);
});

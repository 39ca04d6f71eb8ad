// The extension, installed from its .vsix. The cases share one window, since that is slow to open.
// EDITOR_TEST chooses some by name; a failure leaves a picture in the build folder.
const fs = require('node:fs');
const path = require('node:path');
const {after, before, test} = require('node:test');
const {Bench, CLI, SUBJECT, WORK, assert, isRunning, lineOf, once, until} = require('../cli/dap/harness');
const {VsCode} = require('./vscode');

const bench = new Bench();
const code = new VsCode();
const project = path.join(bench.folder, 'project');
const text = fs.readFileSync(WORK, 'utf8');
const compile = (name, flag, source = text) => bench.compile(`project/${name}`, flag, source, []);

const work = compile('work.comp', '-gVS');
const stripped = compile('stripped.comp', '-g0');
const edited = compile('edited.comp', '-gVS');
bench.write('project/edited.comp', `// one more line\n${text}`);
const faulty = compile('faulty.comp', '-gVS', fs.readFileSync(path.join(__dirname, '../cli/dap/faulty.comp')));
const blurs = [compile('a/blur.comp', '-gVS'), compile('b/blur.comp', '-gVS', text.replace('100', '500'))];

const subject = (steps, more) => ({program: SUBJECT, args: [process.env.LOADER, ...steps], ...more});
const CONFIGURATIONS = {
    Twice: subject([...once(work), 'await=never']),
    Brief: subject([...once(work), 'await=never'], {settings: {pause_timeout: '1s', samples: 1}}),
    Stripped: subject(once(stripped)),
    Edited: subject(once(edited)),
    Blurs: subject([...once(blurs[1]), ...once(blurs[0]).slice(1)]),
    Stubborn: {program: 'sh', args: ['-c', `timeout 600 sh -c 'trap "" TERM; echo $$ >>pids; exec sleep 600'; true`]},
    Faulty: subject([...once(faulty), 'await=never'], {catch: 'nan'}),
    Status: {program: 'sh', args: ['-c', 'exit 3']},
    Braces: {program: 'no-{such}-program'},
};

function useCommand() {
    fs.mkdirSync(path.join(bench.folder, 'bin'), {recursive: true});
    fs.rmSync(path.join(bench.folder, 'bin/shaderbreak'), {force: true});
    fs.symlinkSync(CLI, path.join(bench.folder, 'bin/shaderbreak'));
}

function writeLaunchFile() {
    const configurations = Object.entries(CONFIGURATIONS).map(
        ([name, rest]) => ({type: 'shaderbreak', request: 'launch', name, ...rest}));
    bench.write('project/.vscode/launch.json', JSON.stringify({version: '0.2.0', configurations}));
}

before(() => code.open(bench, project));
after(async () => {
    await code.close();
    await bench.close();
});

function check(name, body, always) {
    if (always || name.includes(process.env.EDITOR_TEST ?? ''))
        test(name, async () => {
            try {
                await body();
            } catch (error) {
                await code.page.screenshot({path: path.join(process.env.BUILD, `${name.replace(/\W+/g, '-')}.png`)});
                throw error;
            } finally {
                await code.reset();
            }
        });
}

check('a new user is led to a first run', async () => {
    await code.goTo('work.comp', 1);
    const colourOf = word => code.find('.view-line span span', RegExp(`^${word}$`)).first().getAttribute('class');
    await code.see('.view-line span span', /^struct$/);
    assert.notEqual(await colourOf('struct'), await colourOf('vec3'));

    await code.press('F5');
    await code.notified('name your program in launch.json');
    await code.see('.view-line', '"type": "shaderbreak"');
    await code.press('F5');
    await code.notified('shaderbreak is not on the PATH');

    code.configure({'shaderbreak.path': '~/bin/shaderbreak'});
    writeLaunchFile();
    await code.see('.view-line', 'Twice');
    await until(async () => {
        await code.command('Clear');
        await code.press('F5');
        await code.notified('Install shaderbreak');
        return code.find('.notification-list-item-message', `There is no ${bench.folder}/bin/shaderbreak.`).count();
    });
    useCommand();
    await code.start('Status');
    await code.printed('The program exited with status 3.');
}, true);

check('braces in an error are kept', async () => {
    await code.start('Braces');
    await code.see('.monaco-dialog-box', 'Cannot run no-{such}-program: No such file');
});

check('a bad condition is grey and says why, a logpoint prints, and a good one stops', async () => {
    await code.breakAt('work.comp', lineOf('weigh'), 'Conditional Breakpoint', 'id = 1');
    await code.breakAt('work.comp', lineOf('call'), 'Logpoint', 'twice {id} is fine');
    await code.breakAt('work.comp', lineOf('store'), 'Conditional Breakpoint', 'id == 2');
    await code.start('Twice');
    await code.notified(/work.comp:16: .*== to compare/);
    await code.stoppedAt(lineOf('store'));
    await code.stack('Paused on breakpoint');
    await code.variable('weight', '132');
    await code.see('.debug-breakpoints [class*=unverified]');
    assert.equal(await code.find('.debug-breakpoints [class*=unverified]').count(), 1);

    await code.goTo('work.comp', lineOf('print'));
    await code.command('Run to Cursor');
    await code.notified(/stops there from the next frame on/);
    await code.printed('twice 3 is fine');
    await code.find('.pane', /^Call Stack/).filter({hasNotText: /Paused/i}).waitFor();
});

check('a pause that times out is labelled as a snapshot', async () => {
    await code.breakAt('work.comp', lineOf('store'));
    await code.start('Brief');
    await code.stack('Snapshot');
    await code.find('.pane', /^Call Stack/).filter({hasNotText: /Paused/i}).waitFor();
    await code.variable('id', /^\d$/);
    await code.click('Step Over');
    await code.notified('cannot be stepped, but a recording can');
});

check('a shader with no debug info is explained', async () => {
    await code.breakAt('stripped.comp', lineOf('store'));
    await code.start('Stripped');
    await code.notified(/No shader had code at stripped.comp:\d+. Some had no debug info/);
});

check('of two files with one name, only the one with the breakpoint stops', async () => {
    await code.breakAt('a/blur.comp', lineOf('store'), 'Conditional Breakpoint', 'id == 0');
    await code.start('Blurs');
    await code.stoppedAt(lineOf('store'));
    await code.variable('weight', '110');
});

check('an edited file gets a warning, and the compiled text', async () => {
    await code.breakAt('edited.comp', lineOf('store'));
    await code.start('Edited');
    await code.notified('edited.comp has changed since it was compiled');
    await code.stoppedAt(lineOf('store'));
    await code.see('.tab.active', 'as it was compiled');
});

check('a caught fault is a snapshot with its operands', async () => {
    await code.goTo('faulty.comp', 1);
    await code.start('Faulty');
    await code.see('.exception-widget', 'NaN made by normalize');
    await code.stack('Snapshot');
    await code.variable('operand1', '(0, 0, 0)');
});

check('a log is stepped forwards and back, with no source', async () => {
    const source = path.join(__dirname, '../cli/dap/stepped.comp');
    const shader = bench.compile('gone/stepped.comp', '-gVS', fs.readFileSync(source));
    fs.renameSync(await bench.record(once(shader), {trace: 'global_id.x == 1'}), path.join(project, 'run.jsonl'));
    fs.rmSync(path.join(bench.folder, 'gone'), {recursive: true});
    await code.command('Show Explorer');
    await code.find('.explorer-folders-view .monaco-list-row', 'run.jsonl').click({button: 'right'});
    await code.find('.monaco-menu .action-label', 'Open a Shader Log').hover();
    await code.press('Enter');
    await code.stack('Recording: 1/');
    await code.see('.tab.active', 'stepped.comp');

    await code.choose(`:${lineOf('store', source)}`, 'line');
    await code.command('Run to Cursor');
    await code.stoppedAt(lineOf('store', source));
    await code.variable('total', '14');
    await code.stack(/Recording: \d\d\//);
    let step = +(await code.find('.call-stack-state-message').textContent()).match(/\d+/)[0];
    for (const [button, distance, mark, name, value] of [
        ['Step Back', -1, 'loop', 'total', '14'],
        ['Step Back Into', -1, 'call', 'total', '8'],
        ['Step Back Into', -1, 'return', 'y', '6'],
        ['Step Out', 1, 'call', 'i', '2'],
        ['Step Over', 1, 'loop', 'total', '14'],
    ]) {
        await code.click(button);
        await code.stack(`Recording: ${step += distance}/`);
        await code.stoppedAt(lineOf(mark, source));
        await code.variable(name, value);
    }
    await code.click('Reverse');
    await code.stack('Recording: 1/');
    assert.equal(await code.find('.pane', /^Call Stack.*Paused/is).count(), 0);
});

check('Restart and Stop leave no process', async () => {
    const file = path.join(project, 'pids');
    const nth = n => until(() => fs.existsSync(file) && fs.readFileSync(file, 'utf8').split('\n').slice(0, -1)[n]);
    await code.start('Stubborn');
    const first = await nth(0);
    await code.running();
    await code.click('Restart');
    const second = await nth(1);
    assert.deepEqual([isRunning(first), isRunning(second)], [false, true]);
    await code.running();
    await code.click('Stop');
    await code.ended();
    assert.ok(!isRunning(second));
});

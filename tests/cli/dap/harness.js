// What the adapter's tests share. CTest gives them their paths. The client is Microsoft's.
const assert = require('node:assert/strict');
const {spawn, spawnSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {test} = require('node:test');
const {DebugClient} = require('@vscode/debugadapter-testsupport');

const CLI = path.join(process.env.BUILD, 'bin/shaderbreak');
const SUBJECT = path.join(process.env.BUILD, 'bin/dap-subject');
const WORK = path.join(__dirname, 'work.comp');
const PATIENCE = 45000;

// Drivers share what they have compiled within one suite.
const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'shaderbreak-dap-'));
process.on('exit', () => fs.rmSync(cache, {recursive: true}));

function lineOf(mark, file = WORK) {
    const index = fs.readFileSync(file, 'utf8').split('\n').findIndex(
        line => line.endsWith(`// ${mark}`));
    assert.ok(index >= 0, `no line is marked ${mark}`);
    return index + 1;
}

async function until(find, what = find) {
    for (const deadline = Date.now() + PATIENCE; ;) {
        const found = await find();
        if (found)
            return found;
        assert.ok(Date.now() < deadline, `it never happened: ${what}`);
        await new Promise(resolve => setTimeout(resolve, 3));
    }
}

function isRunning(pid) {
    try {
        return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
        return false;
    }
}

const once = shader => ['open', `pipeline=${shader}`, 'submit', 'finish'];
const results = text => text.match(/^results .*$/gm) ?? [];

class Editor extends DebugClient {
    constructor(folder, env) {
        super(CLI, 'dap', 'shaderbreak', {cwd: folder, env});
        this.defaultTimeout = PATIENCE;
        this.messages = [];
        this.taken = new Set();
        this.complaints = '';
    }

    async start() {
        await super.start();
        this.adapter = this._adapterProcess;
        this.adapter.stderr.on('data', data => this.complaints += data);
        this.adapter.stdin.on('error', () => {});
        this.ended = new Promise(resolve =>
            this.adapter.on('close', (code, signal) => resolve(code ?? signal)));
    }

    dispatch(text) {
        this.messages.push(JSON.parse(text));
        super.dispatch(text);
    }

    events(name) {
        return this.messages.filter(message => message.event === name).map(event => event.body);
    }

    // The first such event that has not been taken yet, whenever it came.
    async take(name, fits = () => true) {
        const body = await until(
            () => this.events(name).find(body => !this.taken.has(body) && fits(body)),
            {toString: () => `${name} in ${JSON.stringify(this.messages, null, 1)}`});
        this.taken.add(body);
        return body;
    }

    output(category) {
        return this.events('output').filter(body => body.category === category)
            .map(body => body.output).join('');
    }

    hear(category, pattern) {
        return until(() => pattern.test(this.output(category)),
                     {toString: () => `${pattern} in ${JSON.stringify(this.events('output'))}`});
    }

    async ask(command, args) {
        return (await this.send(command, args)).body;
    }

    async setBreakpoints(source, ...breakpoints) {
        source = typeof source === 'string' ? {path: source} : source;
        return (await this.ask('setBreakpoints', {source, breakpoints})).breakpoints;
    }

    async run(steps, options = {}) {
        await this.launchRequest({program: SUBJECT, args: [process.env.LOADER, ...steps], ...options});
        await this.configurationDoneRequest();
        return (await this.take('process')).systemProcessId;
    }

    async open(log, options = {}) {
        await this.launchRequest({log, ...options});
        await this.configurationDoneRequest();
    }

    // Sends a request that moves a thread, and gives the stop that follows.
    async move(command, {threadId}, more = {}) {
        this.events('stopped').forEach(body => this.taken.add(body));
        await this.ask(command, {threadId, ...more});
        return this.stopped();
    }

    // The next stop, with its thread's frames.
    async stopped() {
        const stop = await this.take('stopped');
        const {stackFrames} = await this.ask('stackTrace', {threadId: stop.threadId});
        return {...stop, frames: stackFrames, top: stackFrames[0]};
    }

    async children(parent) {
        const {variablesReference} = parent;
        const {variables} = await this.ask('variables', {variablesReference});
        return Object.fromEntries(variables.map(variable => [variable.name, variable]));
    }

    async scope(frame, name = 'Locals') {
        const {scopes} = await this.ask('scopes', {frameId: frame.id});
        return this.children(scopes.find(scope => scope.name === name));
    }

    async value(frame, expression) {
        return (await this.ask('evaluate', {frameId: frame.id, expression, context: 'watch'})).result;
    }

    async threadNames() {
        return (await this.ask('threads')).threads.map(thread => thread.name);
    }

    go(stop) {
        return this.ask('continue', {threadId: stop.threadId});
    }

    async finish(code = 0) {
        await this.take('terminated');
        assert.deepEqual(this.events('exited'), [{exitCode: code}], this.output('stderr'));
    }
}

// Each test has a folder of its own, and nothing of the user's Vulkan set-up.
class Bench {
    constructor() {
        this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'shaderbreak-dap-')));
        this.env = {
            PATH: process.env.PATH,
            HOME: this.folder,
            XDG_CACHE_HOME: cache,
            LSAN_OPTIONS: 'print_suppressions=0',
            VK_DRIVER_FILES: process.env.MAIN_DRIVER,
        };
        this.editors = [];
        this.programs = [];
    }

    async connect() {
        const editor = new Editor(this.folder, this.env);
        this.editors.push(editor);
        await editor.start();
        return editor;
    }

    async editor(options = {}) {
        const editor = await this.connect();
        await editor.initializeRequest({adapterID: 'shaderbreak', ...options});
        await editor.take('initialized');
        return editor;
    }

    // Starts the subject as a user would, to attach to it.
    program(steps, settings) {
        const env = {...this.env, VK_SHADERBREAK_ENABLE: '1', ...settings,
                     XDG_DATA_DIRS: path.join(process.env.BUILD, 'tests/layers/new/share')};
        const child = spawn(SUBJECT, [process.env.LOADER, ...steps], {cwd: this.folder, env});
        const program = {child, pid: child.pid, output: ''};
        child.stdout.on('data', data => program.output += data);
        child.stderr.on('data', data => program.output += data);
        program.ended = new Promise(resolve =>
            child.on('close', (code, signal) => resolve(code ?? signal)));
        program.hear = pattern => until(() => pattern.test(program.output), pattern);
        this.programs.push(program);
        return program;
    }

    // Gives the path of the log of a run with no editor.
    async record(steps, settings = {}) {
        const log = path.join(this.folder, `${this.programs.length}.jsonl`);
        const variables = Object.entries({log, ...settings}).map(
            ([key, value]) => [`VK_SHADERBREAK_${key.toUpperCase()}`, value]);
        const program = this.program(steps, Object.fromEntries(variables));
        assert.equal(await program.ended, 0, program.output);
        return log;
    }

    withoutLayer(steps) {
        const run = spawnSync(SUBJECT, [process.env.LOADER, ...steps],
                              {env: this.env, encoding: 'utf8'});
        assert.equal(run.status, 0, run.stderr);
        return results(run.stdout);
    }

    write(name, text = '') {
        const file = path.join(this.folder, name);
        fs.mkdirSync(path.dirname(file), {recursive: true});
        fs.writeFileSync(file, text);
        return file;
    }

    // Compiles a copy of work.comp in a folder of ours. Gives the name that the subject takes.
    compile(name, flag, text = fs.readFileSync(WORK), defines = ['-DWITH_BREAK']) {
        const source = this.write(name, text);
        const run = spawnSync(process.env.GLSLANG, [
            '-V', flag, ...defines, `-I${__dirname}/../../../shaders`, path.basename(source),
            '-o', `${source}.spv`], {cwd: path.dirname(source), encoding: 'utf8'});
        assert.equal(run.status, 0, run.stdout);
        return path.relative(fs.realpathSync(path.join(process.env.BUILD, 'shaders')), source);
    }

    // End of input must end an adapter in good order, which the sanitizers judge too.
    async close() {
        for (const program of this.programs)
            program.child.kill('SIGKILL');
        for (const editor of this.editors)
            editor.adapter.stdin.end();
        const endings = await Promise.all(this.editors.map(editor => editor.ended));
        fs.rmSync(this.folder, {recursive: true});
        this.editors.forEach((editor, i) => {
            assert.equal(endings[i], editor.adapter.signalCode === 'SIGKILL' ? 'SIGKILL' : 0,
                         editor.complaints);
            assert.deepEqual(editor.messages.map(message => message.seq),
                             editor.messages.map((_, index) => index + 1));
        });
    }
}

function check(name, body) {
    if (name.includes(process.argv[2] ?? ''))
        test(name, async () => {
            const bench = new Bench();
            try {
                await body(bench);
            } finally {
                await bench.close();
            }
        });
}

module.exports = {
    Bench, CLI, PATIENCE, SUBJECT, WORK, assert, check, isRunning, lineOf, once, results, until,
};

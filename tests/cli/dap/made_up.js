// A trace that no GPU made, for sizes and faults that a real one would be slow or unable to give.
const SOURCE = `void main() {
    uint total = 0;
    for (uint i = 0; i < ROUNDS; i++)
        total += i;
}
`;

function madeUpTrace(rounds) {
    let id = 0;
    const set = (variable, value) => ({name: ['total', 'i'][variable], type: 'uint', value, shape: 0, id: id++, variable});
    const step = (line, ...sets) => ({function: 'main', file: 'sum.comp', line, word: line, depth: 0, place: line - 2, sets});
    const steps = [step(2, set(0, 0))];
    for (let i = 0; i < rounds; i++)
        steps.push(step(3, set(1, i)), step(4, set(0, i * (i + 1) / 2)));
    return {
        format: 1, event: 'trace', pid: 1, device: 1, shader: '0123456789abcdef', stage: 'compute', entry: 'main',
        invocation: {global_id: [0, 0, 0]}, finished: true, cut: false, steps, outputs: [],
        places: [2, 3, 4].map(line => ({function: 'main', file: 'sum.comp', line, variables: line > 2 ? [0, 1] : [0]})),
        variables: ['total', 'i'].map(name => ({name, shape: 0, kind: 'local'})),
        shapes: [{type: 'uint', form: 'scalar', kind: 'uint', bits: 32}],
        sources: [{file: 'sum.comp', text: SOURCE, from_disk: false}],
    };
}

module.exports = {SOURCE, madeUpTrace};

// A trace's slider chooses among steps that are in the page already.
/* exported showTraces */

function showTraces() {
    for (const trace of document.querySelectorAll('.trace')) {
        const slider = trace.querySelector('input');
        const steps = trace.querySelectorAll('.step');
        const files = trace.querySelectorAll('.code');
        if (!slider)
            continue;
        slider.oninput = () => {
            const step = steps[slider.value];
            const file = files[step.dataset.file];
            const line = file?.children[step.dataset.line - 1];
            for (const each of [...steps, ...files])
                each.hidden = each !== step && each !== file;
            trace.querySelector('.here')?.classList.remove('here');
            line?.classList.add('here');
            if (line)
                file.scrollTop = line.offsetTop - file.clientHeight / 2;
        };
        slider.oninput();
    }
}

// Answers the requests of wire.py, under Node or in a page. A subclass supplies `createVm`.
'use strict';

const PlayedProject = typeof module === 'object' ? require('./project.js').Project : Project;

const WARM_UP_ROUNDS = 3;

function tagged(key, value) {
    if (Object.is(value, -0)) return {$number: '-0'};
    if (typeof value === 'number' && !Number.isFinite(value)) return {$number: String(value)};
    if (value instanceof Uint8Array) {
        return {$bytes: btoa(Array.from(value, byte => String.fromCharCode(byte)).join(''))};
    }
    return value;
}

function untagged(key, value) {
    if (value?.$number !== undefined) return Number(value.$number);
    if (value?.$bytes !== undefined) return Uint8Array.from(atob(value.$bytes), c => c.charCodeAt(0));
    return value;
}

class Driver {
    projects = [];

    async answer(message) {
        try {
            const request = JSON.parse(message, untagged);
            return JSON.stringify({result: await this[request.command](request.arguments)}, tagged);
        } catch (error) {
            // Scratch also rejects with bare texts and objects.
            return JSON.stringify({error: error?.stack ?? JSON.stringify(error)});
        }
    }

    now() {
        return performance.now() / 1000;
    }

    async load({data}) {
        const vm = this.createVm();
        await vm.loadProject(data);
        return this.projects.push(new PlayedProject(vm)) - 1;
    }

    close({handle}) {
        this.projects[handle] = null;
    }

    project({handle, method, ...rest}) {
        return this.projects[handle][method](rest);
    }

    async time({jobs, rounds, sampleSeconds}) {
        const timed = jobs.map(job => ({job, times: 1, samples: []}));
        const measure = async ({job, times}) => {
            const start = this.now();
            await this.projects[job.handle].repeat(job, times);
            return this.now() - start;
        };
        // Find the repeats that fill a sample, and again once the JIT has made a job faster.
        for (let round = 0; round < WARM_UP_ROUNDS; round++) {
            for (const entry of timed) {
                let seconds;
                while ((seconds = await measure(entry)) < sampleSeconds / 2) entry.times *= 2;
                entry.times = Math.ceil(entry.times * sampleSeconds / seconds);
            }
        }
        for (let round = 0; round < rounds; round++) {
            // Every other round runs backwards, so no job always collects the same one's garbage.
            for (const entry of round % 2 ? [...timed].reverse() : timed) {
                entry.samples.push(await measure(entry) / entry.times);
            }
        }
        return timed.map(entry => entry.samples);
    }
}

if (typeof module === 'object') module.exports = {Driver};

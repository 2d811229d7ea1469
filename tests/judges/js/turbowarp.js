// TurboWarp in a page. Its frame loop is never started: Project steps it.
'use strict';

class TurboWarpDriver extends Driver {
    createVm() {
        const player = new Scaffolding.Scaffolding();
        player.setup();
        // Drawing in software would swamp its timings, and the official VM draws nothing either.
        player.vm.runtime.renderer = null;
        player.vm.setTurboMode(true);
        // Otherwise a script that fails to compile is interpreted, and timed, without a word.
        player.vm.on('COMPILE_ERROR', (target, error) => {
            throw error;
        });
        return player.vm;
    }
}

window.driver = new TurboWarpDriver();

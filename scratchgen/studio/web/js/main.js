import { startInvent } from "studio/invent.js";
import { startProject } from "studio/project.js";
import { startRace } from "studio/race.js";
import { startTeach } from "studio/teach.js";

startInvent();
startRace();
startProject();
startTeach();

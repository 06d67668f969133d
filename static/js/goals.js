// A measurement that changes no verdict is not in the audit trail, so no news announces it.

import { refreshNow } from "./refresh.js";

setInterval(() => document.hidden || refreshNow(), 5000);

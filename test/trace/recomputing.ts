export async function recomputesFromInputs(engine) {}

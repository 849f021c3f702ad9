"""The default BINN: one weight per molecule, sized by its evidence and routed to the pathways that account for it."""

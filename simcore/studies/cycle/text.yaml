question: How efficient is a heat engine?
captions:
  indicator: >-
    The pressure on the piston against the volume, averaged over the cycles and the replicates. The
    area within a loop is the work of a cycle, which is given out if it runs clockwise.
  efficiency: >-
    The work of a cycle, and its share of the heat taken in. No engine between these two
    temperatures can do better than Carnot's, which only an infinitely slow one reaches.
  film: One cycle of the first replicate, coloured by species or else by speed. The piston is grey.

question: At which density do the particles jam?
captions:
  growth: >-
    The compressibility factor P / n T of each replicate as it grows. It diverges at jamming, and
    drops where a fluid crystallises.
  jamming: >-
    The packing fraction at jamming and the local order, against the growth rate. Slow growth gives
    the particles time to pack better, or to crystallise.
  packing: The first replicate's jammed disks, with a line for each contact. Rattlers are grey.

"""The stages of an S-matrix, each a thin task over the photonics layer."""

from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.ports.answer import write_smatrix
from yeeflow.photonics.ports.network import Network
from yeeflow.tasks.stage import stage

lay_out_ports = stage("lay out")(lay_out)
plan_drives = stage("solve modes and plan runs")(Network.of)
excite_port = stage("excite port")(Network.simulation)
publish_smatrix = stage("assemble S-matrix")(write_smatrix)

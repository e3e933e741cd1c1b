// Receives an animation from ui/player.py. The first 16 bytes are its id.
import { decode, receiveAnimation } from "./animation.js";

export default ({ data }) => receiveAnimation(decode(data.subarray(0, 16)), data.subarray(16));
